// What the private OpenBLAS library offers to the plugin. Every routine runs on the caller's
// thread, and any number of threads may call at once. Sizes and strides must fit in an int.
#pragma once

#include <complex>
#include <tenon/plugin/view.hpp>
#include <tuple>

#include "linalg/gemm_call.hpp"

namespace tenon::cpu {

enum class Triangle : std::uint8_t { upper, unit_lower, conjugate_lower };

/// What the plugin does for LAPACK in place of BLAS, since it has threads and quicker kernels.
template <class T>
class LapackProducts {
 public:
  using Input = plugin::Matrix<const T>;
  using Output = plugin::Matrix<T>;

  virtual void gemm(const linalg::Gemm<T>& gemm) const = 0;
  /// y = alpha a x + beta y, for single columns x and y. A zero beta ignores what y held.
  virtual void gemv(T alpha, Input a, bool conjugate_a, Input x, T beta, Output y) const = 0;
  /// y = a x, for the column-major lower triangle of a Hermitian matrix of order 16 or more.
  virtual void hemv(Input a, const T* x, T* y) const = 0;
  /// c -= a b^H + b a^H in the lower triangle of a column-major c. It spoils the upper one.
  virtual void her2k(Input a, Input b, Output c) const = 0;

 protected:
  ~LapackProducts() = default;
};

/// LAPACK's working memory. A routine that is given none does nothing but raise the counts to what
/// it needs for arguments of those shapes.
template <class T>
struct LapackWork {
  T* values = nullptr;
  decltype(std::real(T{}))* parts = nullptr;
  int* integers = nullptr;
  int value_count = 1;
  int part_count = 1;
  int integer_count = 1;
  const LapackProducts<T>* products = nullptr;
};

/// On column-major matrices, of which a is overwritten. A result that is not wanted has no columns.
/// Each returns LAPACK's `info`. Those that iterate must not meet a NaN or an infinity.
template <class T>
struct LapackRoutines {
  using Columns = plugin::Matrix<T>;
  using Part = decltype(std::real(T{}));

  /// Leaves r in a's upper triangle, and min(m, n) reflectors below it and in `tau`.
  int (*geqrf)(Columns a, T* tau, LapackWork<T>& work);
  /// Turns the reflectors in a's first `count` columns into q.
  int (*ungqr)(Columns a, int count, const T* tau, LapackWork<T>& work);
  /// From the lower triangle. With `vectors`, a becomes the eigenvectors.
  int (*heevd)(Columns a, bool vectors, Part* w, LapackWork<T>& work);
  /// For a real T, w gets the n real parts and then the n imaginary ones, and the two columns of v
  /// that belong to a conjugate pair are the parts of its first vector.
  int (*geev)(Columns a, T* w, Columns v, LapackWork<T>& work);
  int (*gesdd)(Columns a, Part* s, Columns u, Columns vh, LapackWork<T>& work);
};

/// In every matrix, either the rows or the columns are contiguous, and they do not overlap.
template <class T>
struct BlasRoutines {
  using Input = plugin::Matrix<const T>;
  using Output = plugin::Matrix<T>;

  /// b = inverse(t) b, where t is a triangle of `square`.
  void (*trsm)(Triangle triangle, Input square, Output b);
  /// Cholesky of a column-major lower triangle, in place. Returns LAPACK's `info`.
  int (*potrf)(Output a);
  /// LU of a column-major matrix, in place. Row i was swapped with row `pivots[i] - 1`.
  void (*getrf)(Output a, int* pivots);
  const LapackRoutines<T>* lapack;
};

template <template <class> class Of>
using ForEachType =
    std::tuple<Of<float>, Of<double>, Of<std::complex<float>>, Of<std::complex<double>>>;

using Blas = ForEachType<BlasRoutines>;

/// The library's entry point. Null if it was linked with a flavour of OpenBLAS that is unsafe here.
extern "C" __attribute__((visibility("default"))) const Blas* tenon_openblas_routines();

}  // namespace tenon::cpu
