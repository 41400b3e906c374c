// cuBLAS on a device's stream. Its matrices are column-major.
#pragma once

#include <memory>

#include "libraries/common.hpp"

namespace tenon::cuda {

/// c (m, n) = a (m, k) b (k, n), `count` times. Distances are in elements.
struct Gemm {
  struct Matrix {
    char* first;
    bool is_transposed;
    int leading;
    std::int64_t batch_stride;
  };

  DType dtype;
  int m, n, k;
  Matrix a, b, c;
  int count = 1;
  bool allows_tf32 = false;
};

class Blas {
 public:
  static Location locate();
  Blas(const Location& location, const Stream& stream);
  ~Blas();

  /// False if this device has no such product, and nothing was written.
  [[nodiscard]] bool multiply(const Gemm& gemm) const;

  /// cuSOLVER has no batched LU. `sides` points to the right-hand sides, of `columns` each.
  void factor_batch(const Factors& batch) const;
  void solve_batch(const Factors& batch, void* sides, int columns) const;

 private:
  struct State;  // Its header is slow to compile.
  std::unique_ptr<State> state_;
};

}  // namespace tenon::cuda
