// Between tensors, wherever they are, and the host memory that MPI works on.
#pragma once

#include <cstddef>
#include <memory>
#include <string_view>
#include <tenon/tensor.hpp>

namespace tenon::mpi {

/// A row-major tensor whose host memory is lent out, until `release`.
class Staged {
 public:
  Staged() = default;
  /// To be filled in. It has the runtime and backend of `like`, if that holds anything.
  static Staged blank(const Tensor& like, const Shape& shape, DType dtype);
  /// A copy of x, to be changed.
  static Staged copy_of(const Tensor& x);
  /// To be read, or else x is a new contiguous tensor.
  static Staged lent(const Tensor& x);

  [[nodiscard]] const Tensor& tensor() const { return tensor_; }
  [[nodiscard]] std::byte* data() const { return data_; }
  [[nodiscard]] std::int64_t bytes() const { return tensor_.numel() * itemsize(tensor_.dtype()); }
  [[nodiscard]] Tensor release();

 private:
  Tensor tensor_;
  std::unique_ptr<HostAccess> access_;
  std::byte* data_ = nullptr;
};

/// An uninitialised tensor with the runtime and backend of `like`.
Tensor empty_beside(const Tensor& like, const Shape& shape, DType dtype);

/// `x.detach()`. Throws ValueError if x holds nothing.
Tensor values_of(std::string_view op, const Tensor& x);
/// `result`, through which a backward pass from x's graph fails, instead of stopping unnoticed.
Tensor without_derivative(const char* op, const Tensor& x, Tensor result);

/// From [-rank, rank) to [0, rank). Throws AxisError.
std::int64_t axis_within(std::string_view op, std::int64_t axis, std::size_t rank);

/// float32 for the 16-bit floats, which so round only once.
constexpr DType widened(DType dtype) { return is_half(dtype) ? float32 : dtype; }
constexpr DType dtype_of_mean(DType dtype) { return is_inexact(dtype) ? dtype : float64; }

}  // namespace tenon::mpi
