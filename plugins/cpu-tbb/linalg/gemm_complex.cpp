#include <limits>
#include <optional>

#include "linalg/blas.hpp"
#include "linalg/copy.hpp"
#include "linalg/gemm.hpp"

namespace tenon::cpu::linalg {
namespace {

/// A matrix as BLAS can read it: in place if its strides allow, or else a copy.
template <class T>
class BlasOperand {
 public:
  BlasOperand(Pool& pool, Matrix<const T> matrix) : matrix_(matrix) {
    if (!has_blas_rows(matrix) && !has_blas_rows(transposed(matrix))) {
      copy_.emplace(pool, matrix.rows * matrix.columns);
      const Matrix<T> dense = row_major(copy_->data(), matrix.rows, matrix.columns);
      copy_matrix(matrix, dense);
      matrix_ = read_only(dense);
    }
  }

  [[nodiscard]] Matrix<const T> matrix() const { return matrix_; }

 private:
  static bool has_blas_rows(Matrix<const T> matrix) {
    return matrix.column_stride == 1 && matrix.row_stride >= matrix.columns &&
           matrix.row_stride <= std::numeric_limits<int>::max();
  }

  Matrix<const T> matrix_;
  std::optional<Scratch<T>> copy_;
};

template <class T>
void gemm_by_blas(Pool& pool, const Gemm<T>& gemm) {
  // Bounds the copies, and keeps the inner size within an int.
  constexpr int64_t depth = 1024;
  const T alpha = gemm.update == Update::subtract ? -1 : 1;
  for (int64_t step = 0; step < gemm.a.columns; step += depth) {
    const BlasOperand<T> a(pool, window(gemm.a, 0, step, gemm.a.rows, depth));
    const BlasOperand<T> b(pool, window(gemm.b, step, 0, depth, gemm.b.columns));
    const T beta = step == 0 && gemm.update == Update::assign ? 0 : 1;
    blas<T>().gemm(alpha, a.matrix(), b.matrix(), gemm.conjugate_b, beta, gemm.c);
  }
}

}  // namespace

void gemm_tile(Device& device, const Gemm<std::complex<float>>& gemm) {
  gemm_by_blas(device.pool, gemm);
}

void gemm_tile(Device& device, const Gemm<std::complex<double>>& gemm) {
  gemm_by_blas(device.pool, gemm);
}

}  // namespace tenon::cpu::linalg
