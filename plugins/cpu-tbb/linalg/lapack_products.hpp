// The products inside LAPACK's routines, on a device's kernels and threads.
#pragma once

#include "device/device.hpp"
#include "openblas/routines.hpp"

namespace tenon::cpu::linalg {

template <class T>
class DeviceProducts final : public LapackProducts<T> {
 public:
  using Input = Matrix<const T>;

  explicit DeviceProducts(Device& device) : device_(device) {}

  void gemm(const Gemm<T>& gemm) const override;
  void gemv(T alpha, Input a, bool conjugate_a, Input x, T beta, Matrix<T> y) const override;
  void hemv(Input a, const T* x, T* y) const override;
  void her2k(Input a, Input b, Matrix<T> c) const override;

 private:
  Device& device_;
};

extern template class DeviceProducts<float>;
extern template class DeviceProducts<double>;
extern template class DeviceProducts<std::complex<float>>;
extern template class DeviceProducts<std::complex<double>>;

}  // namespace tenon::cpu::linalg
