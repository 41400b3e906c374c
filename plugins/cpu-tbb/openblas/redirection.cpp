// The linker sends LAPACK's calls of four BLAS routines here. The large ones go on to the plugin.
#include "calling.hpp"

namespace tenon::cpu {
namespace {

using linalg::Part;
using linalg::Update;
using plugin::Matrix;
using Int = const int*;
using Flag = const char*;

/// The fewest multiply-adds that repay the detour.
constexpr std::int64_t least_work = 1 << 13;

bool is(Flag flag, char capital) { return *flag == capital || *flag == capital - 'A' + 'a'; }

/// A column-major argument as it enters the product: after any transpose that `form` asks for.
template <class T>
Matrix<T> matrix(T* data, Int rows, Int columns, Int stride, Flag form = "N") {
  return is(form, 'N') ? Matrix<T>{data, *rows, *columns, 1, *stride}
                       : Matrix<T>{data, *rows, *columns, *stride, 1};
}

/// The products to use in place of BLAS, if any.
template <class T>
const LapackProducts<T>* products_for(std::int64_t rows, int columns, int depth = 1) {
  return rows * columns * depth >= least_work ? Redirection<T>::target : nullptr;
}

// Each of these returns false if it leaves the call to BLAS.

template <class T>
bool gemm(Flag a_form, Flag b_form, Int m, Int n, Int k, const T* alpha, const T* a, Int lda,
          const T* b, Int ldb, const T* beta, T* c, Int ldc) {
  const bool assigns = *alpha == T{1} && *beta == T{};
  const bool updates = (*alpha == T{1} || *alpha == T{-1}) && *beta == T{1};
  const auto* products = products_for<T>(*m, *n, *k);
  if (products == nullptr || !(assigns || updates)) {
    return false;
  }
  const Update update = *alpha == T{1} ? Update::add : Update::subtract;
  products->gemm(transposed(linalg::Gemm<T>{
      matrix(a, m, k, lda, a_form), matrix(b, k, n, ldb, b_form), matrix(c, m, n, ldc),
      assigns ? Update::assign : update, is(a_form, 'C'), is(b_form, 'C')}));
  return true;
}

template <class T>
bool gemv(Flag form, Int m, Int n, const T* alpha, const T* a, Int lda, const T* x, Int x_step,
          const T* beta, T* y, Int y_step) {
  // A narrow panel is rewritten on this thread between such calls, and is best read there too.
  const auto* products = std::min(*m, *n) > 32 ? products_for<T>(*m, *n) : nullptr;
  if (products == nullptr || *x_step < 0 || *y_step < 0) {
    return false;
  }
  const Matrix<const T> stored = matrix(a, m, n, lda);
  const Matrix<const T> used = is(form, 'N') ? stored : linalg::transposed(stored);
  products->gemv(*alpha, used, is(form, 'C'), {x, used.columns, 1, *x_step, 1}, *beta,
                 {y, used.rows, 1, *y_step, 1});
  return true;
}

template <class T>
bool hemv(Flag triangle, Int n, const T* alpha, const T* a, Int lda, const T* x, Int x_step,
          const T* beta, T* y, Int y_step) {
  const auto* products = *n >= 32 ? Redirection<T>::target : nullptr;
  if (products == nullptr || !is(triangle, 'L') || *alpha != T{1} || *beta != T{} || *x_step != 1 ||
      *y_step != 1) {
    return false;
  }
  products->hemv(matrix(a, n, n, lda), x, y);
  return true;
}

/// Only `heevd` comes here, and it has no use for the upper triangle.
template <class T>
bool her2k(Flag triangle, Flag form, Int n, Int k, const T* alpha, const T* a, Int lda, const T* b,
           Int ldb, const Part<T>* beta, T* c, Int ldc) {
  const auto* products = products_for<T>(*n, *n, *k);
  if (products == nullptr || !is(triangle, 'L') || !is(form, 'N') || *alpha != T{-1} ||
      *beta != 1) {
    return false;
  }
  products->her2k(matrix(a, n, k, lda), matrix(b, n, k, ldb), matrix(c, n, n, ldc));
  return true;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,bugprone-reserved-identifier,bugprone-macro-parentheses)
#define TENON_REDIRECT(name, routine, parameters, arguments) \
  extern "C" void __real_##name parameters;                  \
  extern "C" void __wrap_##name parameters {                 \
    if (!routine arguments) {                                \
      __real_##name arguments;                               \
    }                                                        \
  }

#define TENON_REDIRECT_ALL(T, gemm_name, gemv_name, hemv_name, her2k_name)                     \
  TENON_REDIRECT(gemm_name, gemm,                                                              \
                 (Flag a_form, Flag b_form, Int m, Int n, Int k, const T* alpha, const T* a,   \
                  Int lda, const T* b, Int ldb, const T* beta, T* c, Int ldc),                 \
                 (a_form, b_form, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc))               \
  TENON_REDIRECT(gemv_name, gemv,                                                              \
                 (Flag form, Int m, Int n, const T* alpha, const T* a, Int lda, const T* x,    \
                  Int x_step, const T* beta, T* y, Int y_step),                                \
                 (form, m, n, alpha, a, lda, x, x_step, beta, y, y_step))                      \
  TENON_REDIRECT(hemv_name, hemv,                                                              \
                 (Flag triangle, Int n, const T* alpha, const T* a, Int lda, const T* x,       \
                  Int x_step, const T* beta, T* y, Int y_step),                                \
                 (triangle, n, alpha, a, lda, x, x_step, beta, y, y_step))                     \
  TENON_REDIRECT(her2k_name, her2k,                                                            \
                 (Flag triangle, Flag form, Int n, Int k, const T* alpha, const T* a, Int lda, \
                  const T* b, Int ldb, const Part<T>* beta, T* c, Int ldc),                    \
                 (triangle, form, n, k, alpha, a, lda, b, ldb, beta, c, ldc))

TENON_REDIRECT_ALL(float, sgemm_, sgemv_, ssymv_, ssyr2k_)
TENON_REDIRECT_ALL(double, dgemm_, dgemv_, dsymv_, dsyr2k_)
TENON_REDIRECT_ALL(std::complex<float>, cgemm_, cgemv_, chemv_, cher2k_)
TENON_REDIRECT_ALL(std::complex<double>, zgemm_, zgemv_, zhemv_, zher2k_)
// NOLINTEND(readability-identifier-naming,bugprone-reserved-identifier,bugprone-macro-parentheses)

}  // namespace tenon::cpu
