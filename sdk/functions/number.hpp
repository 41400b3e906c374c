// One of Python's own numbers.
#pragma once

#include <complex>

namespace tenon::functions {

/// Wide enough for steps such as 2**64 - 1 on the way to a 64-bit value.
using Integer = __int128;

struct Number {
  /// In the order of promotion.
  enum class Kind { boolean, integer, real, complex };

  static Number of_bool(bool value) { return {Kind::boolean, value ? 1 : 0, value ? 1.0 : 0.0}; }
  static Number of_integer(Integer value) {
    return {Kind::integer, value, static_cast<double>(value)};
  }
  static Number of_real(double value) { return {Kind::real, 0, value}; }
  static Number of_complex(std::complex<double> value) { return {Kind::complex, 0, value}; }

  [[nodiscard]] bool is_exact() const { return kind <= Kind::integer; }

  Kind kind = Kind::integer;
  Integer integer = 0;  ///< If it is exact.
  std::complex<double> value;
};

}  // namespace tenon::functions
