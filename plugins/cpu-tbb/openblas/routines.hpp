// What the private OpenBLAS library offers to the plugin. Every routine runs on the caller's
// thread, and any number of threads may call at once. Sizes and strides must fit in an int.
#pragma once

#include <complex>
#include <tenon/plugin/view.hpp>
#include <tuple>

namespace tenon::cpu {

enum class Triangle : std::uint8_t { upper, unit_lower, conjugate_lower };

/// In every matrix, either the rows or the columns are contiguous, and they do not overlap.
template <class T>
struct BlasRoutines {
  using Input = plugin::Matrix<const T>;
  using Output = plugin::Matrix<T>;

  /// c = alpha a b + beta c, where c is row-major. Null for real types.
  void (*gemm)(T alpha, Input a, Input b, bool conjugate_b, T beta, Output c);
  /// b = inverse(t) b, where t is a triangle of `square`.
  void (*trsm)(Triangle triangle, Input square, Output b);
  /// Cholesky of a row-major lower triangle, in place. Returns LAPACK's `info`.
  int (*potrf)(Output a);
  /// LU of a column-major matrix, in place. Row i was swapped with row `pivots[i] - 1`.
  void (*getrf)(Output a, int* pivots);
};

using Blas = std::tuple<BlasRoutines<float>, BlasRoutines<double>,
                        BlasRoutines<std::complex<float>>, BlasRoutines<std::complex<double>>>;

/// The library's entry point. Null if it was linked with a flavour of OpenBLAS that is unsafe here.
extern "C" __attribute__((visibility("default"))) const Blas* tenon_openblas_routines();

}  // namespace tenon::cpu
