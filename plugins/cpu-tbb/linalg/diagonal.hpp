// What a factor's diagonal says. `diagonal(i)` gives element i of n.
#pragma once

#include <cmath>
#include <limits>

#include "linalg/matrix.hpp"

namespace tenon::cpu::linalg {

/// Cholesky's `info`: the position, from 1, of the first element that is not positive, or 0.
template <class Diagonal>
std::int32_t first_not_positive(int64_t n, const Diagonal& diagonal) {
  for (int64_t index = 0; index < n; ++index) {
    if (!(std::real(diagonal(index)) > 0)) {
      return static_cast<std::int32_t>(index + 1);
    }
  }
  return 0;
}

/// LU's `info`: the position, from 1, of the first zero, or 0.
template <class Diagonal>
std::int32_t first_zero(int64_t n, const Diagonal& diagonal) {
  for (int64_t index = 0; index < n; ++index) {
    if (diagonal(index) == decltype(diagonal(index)){}) {
      return static_cast<std::int32_t>(index + 1);
    }
  }
  return 0;
}

inline double scaled(double x, int exponent) { return std::ldexp(x, exponent); }

inline std::complex<double> scaled(std::complex<double> x, int exponent) {
  return {scaled(x.real(), exponent), scaled(x.imag(), exponent)};
}

/// Moves powers of two from x into `exponent`, if x is so far from 1 that a product might overflow.
template <class Wide>
Wide normalised(Wide x, int& exponent) {
  const double size = std::max(std::abs(std::real(x)), std::abs(std::imag(x)));
  if ((size > 0x1p-400 && size < 0x1p400) || !std::isfinite(size)) {
    return x;
  }
  const int shift = std::ilogb(size);
  exponent += shift;
  return scaled(x, -shift);
}

/// The product of an LU factor's diagonal, which overflows only if the result does.
template <class T, class Diagonal>
T determinant(int64_t n, const Diagonal& diagonal, bool odd_swaps) {
  using Wide = std::conditional_t<is_complex_v<T>, std::complex<double>, double>;
  if (first_zero(n, diagonal) != 0) {
    return T{};
  }
  Wide product = odd_swaps ? -1 : 1;
  int exponent = 0;
  for (int64_t index = 0; index < n; ++index) {
    product = normalised(product * normalised<Wide>(diagonal(index), exponent), exponent);
  }
  return static_cast<T>(exponent == 0 ? product : scaled(product, exponent));
}

}  // namespace tenon::cpu::linalg
