#include "routines.hpp"

#include <cblas.h>

#include "calling.hpp"

static_assert(std::is_same_v<blasint, int>, "expected an OpenBLAS with 32-bit integers");

// NOLINTBEGIN(readability-identifier-naming): LAPACK's names
extern "C" {
using Potrf = int(const char* triangle, const int* n, void* a, const int* stride, int* info);
using Getrf = int(const int* m, const int* n, void* a, const int* stride, int* pivots, int* info);
Potrf spotrf_, dpotrf_, cpotrf_, zpotrf_;
Getrf sgetrf_, dgetrf_, cgetrf_, zgetrf_;
}
// NOLINTEND(readability-identifier-naming)

namespace tenon::cpu {
namespace {

using plugin::Matrix;

template <class T>
bool is_row_major(const Matrix<T>& matrix) {
  return matrix.column_stride == 1 && matrix.row_stride >= matrix.columns;
}

template <class T>
int leading(const Matrix<T>& matrix) {
  return static_cast<int>(is_row_major(matrix) ? matrix.row_stride : matrix.column_stride);
}

template <class T>
CBLAS_ORDER order_of(const Matrix<T>& matrix) {
  return is_row_major(matrix) ? CblasRowMajor : CblasColMajor;
}

CBLAS_TRANSPOSE form(bool transposed, bool conjugate) {
  if (conjugate) {
    return transposed ? CblasConjTrans : CblasConjNoTrans;
  }
  return transposed ? CblasTrans : CblasNoTrans;
}

template <class T>
void trsm(Triangle triangle, Matrix<const T> square, Matrix<T> b) {
  const auto routine = pick<T>(cblas_strsm, cblas_dtrsm, cblas_ctrsm, cblas_ztrsm);
  const bool transposed = is_row_major(square) != is_row_major(b);
  const CBLAS_UPLO half = (triangle == Triangle::upper) != transposed ? CblasUpper : CblasLower;
  const CBLAS_DIAG diagonal = triangle == Triangle::unit_lower ? CblasUnit : CblasNonUnit;
  const auto call = [&](auto alpha) {
    const Turn turn;
    routine(order_of(b), CblasLeft, half, form(transposed, triangle == Triangle::conjugate_lower),
            diagonal, b.rows, b.columns, alpha, square.data, leading(square), b.data, leading(b));
  };
  const T one = 1;
  if constexpr (is_complex_v<T>) {
    call(&one);
  } else {
    call(one);
  }
}

template <class T>
int potrf(Matrix<T> a) {
  const int order = static_cast<int>(a.rows);
  const int stride = static_cast<int>(a.column_stride);
  int info = 0;
  const Turn turn;
  pick<T>(spotrf_, dpotrf_, cpotrf_, zpotrf_)("L", &order, a.data, &stride, &info);
  return info;
}

template <class T>
void getrf(Matrix<T> a, int* pivots) {
  const int rows = static_cast<int>(a.rows);
  const int columns = static_cast<int>(a.columns);
  const int stride = leading(a);
  int info = 0;
  const Turn turn;
  pick<T>(sgetrf_, dgetrf_, cgetrf_, zgetrf_)(&rows, &columns, a.data, &stride, pivots, &info);
}

template <class T>
constexpr BlasRoutines<T> routines_for{trsm<T>, potrf<T>, getrf<T>,
                                       &std::get<LapackRoutines<T>>(all_lapack)};

constexpr Blas all_routines{routines_for<float>, routines_for<double>,
                            routines_for<std::complex<float>>, routines_for<std::complex<double>>};

}  // namespace

// The serial flavour has no locks, and the OpenMP flavour takes its thread count from elsewhere.
const Blas* tenon_openblas_routines() {
  return openblas_get_parallel() == OPENBLAS_THREAD ? &all_routines : nullptr;
}

}  // namespace tenon::cpu
