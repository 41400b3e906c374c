// Python's own numbers, and their arithmetic where no tensor takes part.
#pragma once

#include <complex>
#include <string_view>
#include <tenon/scalar.hpp>

namespace tenon::expression {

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

// These throw ValueError, or DTypeError for an operator that the kind lacks.

/// A literal without a sign: 12, 1_000, 0xff, 2.5e-3, 1j.
Number parse_number(std::string_view literal);
Number apply_unary(std::string_view symbol, const Number& x);
Number apply_binary(std::string_view symbol, const Number& x, const Number& y);
Scalar to_scalar(const Number& number);

}  // namespace tenon::expression
