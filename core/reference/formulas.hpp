// One formula for each row of the op table, under the row's name.
//
// Operands come as Signed, Unsigned, double or Complex, and the result is then rounded or wrapped
// to the instruction's dtype. A formula that depends on the operands' dtype takes it last.
#pragma once

#include <cmath>
#include <complex>
#include <concepts>
#include <limits>
#include <numbers>
#include <tenon/plugin/log_gamma.hpp>

#include "reference/wide.hpp"

namespace tenon::reference::formula {

/// For steps that would overflow or underflow at the ends of the range of double.
using Extended = std::complex<long double>;

inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

// ---- The C library's, whose complex forms follow Annex G ----

using std::acos, std::acosh, std::asin, std::asinh, std::atan, std::atan2, std::atanh;
using std::ceil, std::floor, std::trunc;
using std::conj, std::copysign, std::hypot, std::signbit, std::sqrt;
using std::cos, std::cosh, std::sin, std::sinh, std::tan, std::tanh;
using std::erf, std::erfc;
using std::exp, std::exp2, std::expm1, std::log, std::log10, std::log1p, std::log2;

/// glibc's is up to 4 ULP off in double, and misses whole roots.
inline double cbrt(double x) { return static_cast<double>(std::cbrt(static_cast<long double>(x))); }
inline double lgamma(double x) { return plugin::log_gamma(x); }

// ---- Classes and order ----

constexpr bool isnan(std::integral auto /*x*/) { return false; }
inline bool isnan(double x) { return std::isnan(x); }
inline bool isnan(Complex z) { return isnan(z.real()) || isnan(z.imag()); }
inline bool isinf(Complex z) { return std::isinf(z.real()) || std::isinf(z.imag()); }
inline bool isfinite(Complex z) { return !isnan(z) && !isinf(z); }

bool equal(auto x, auto y) { return x == y; }
bool not_equal(auto x, auto y) { return x != y; }
bool less(auto x, auto y) { return x < y; }
inline bool less(Complex x, Complex y) {
  return !isnan(x) && !isnan(y) &&
         (x.real() == y.real() ? x.imag() < y.imag() : x.real() < y.real());
}
bool less_equal(auto x, auto y) { return less(x, y) || x == y; }

auto maximum(auto x, auto y) { return isnan(x) || less_equal(y, x) ? x : y; }
auto minimum(auto x, auto y) { return isnan(x) || less_equal(x, y) ? x : y; }

// ---- Arithmetic ----

/// A signed integer as unsigned, where overflow wraps; anything else as it is.
auto wrapping(auto x) { return x; }
inline Unsigned wrapping(Signed x) { return static_cast<Unsigned>(x); }

template <class T>
T add(T x, T y) {
  return static_cast<T>(wrapping(x) + wrapping(y));
}

template <class T>
T subtract(T x, T y) {
  return static_cast<T>(wrapping(x) - wrapping(y));
}

template <class T>
T negative(T x) {
  return static_cast<T>(-wrapping(x));
}

template <class T>
T multiply(T x, T y) {
  return static_cast<T>(wrapping(x) * wrapping(y));
}

/// NumPy's product, which unlike C's does not recover an infinity from NaN parts.
inline Complex multiply(Complex x, Complex y) {
  return {(x.real() * y.real()) - (x.imag() * y.imag()),
          (x.real() * y.imag()) + (x.imag() * y.real())};
}

inline double divide(double x, double y) { return x / y; }

/// Smith's method.
inline Complex divide(Complex dividend, Complex divisor) {
  if (divisor == 0.0) {
    return dividend / 0.0;
  }
  const Extended x = dividend;
  const Extended y = divisor;
  if (std::abs(y.real()) >= std::abs(y.imag())) {
    const long double ratio = y.imag() / y.real();
    const Extended top(x.real() + (x.imag() * ratio), x.imag() - (x.real() * ratio));
    return Complex(top / (y.real() + (y.imag() * ratio)));
  }
  const long double ratio = y.real() / y.imag();
  const Extended top((x.real() * ratio) + x.imag(), (x.imag() * ratio) - x.real());
  return Complex(top / (y.imag() + (y.real() * ratio)));
}

/// Whether a quotient that was rounded towards 0, leaving `rest`, is one above its floor.
bool above_floor(auto rest, auto divisor) { return rest != 0 && (rest < 0) != (divisor < 0); }

inline Unsigned remainder(Unsigned x, Unsigned y) { return y == 0 ? 0 : x % y; }
inline Signed remainder(Signed x, Signed y) {
  const Signed rest = y == 0 || y == -1 ? 0 : x % y;
  return above_floor(rest, y) ? rest + y : rest;
}
inline double remainder(double x, double y) {
  const double rest = std::fmod(x, y);
  return copysign(above_floor(rest, y) ? rest + y : rest, y);
}

inline Unsigned floor_divide(Unsigned x, Unsigned y) { return y == 0 ? 0 : x / y; }
inline Signed floor_divide(Signed x, Signed y) {
  if (y == 0 || y == -1) {
    return multiply(x, y);
  }
  return (x / y) - (above_floor(x % y, y) ? 1 : 0);
}
inline double floor_divide(double x, double y) {
  if (y == 0) {
    return x / y;
  }
  const double rest = std::fmod(x, y);
  const double nearly_whole = ((x - rest) / y) - (above_floor(rest, y) ? 1 : 0);
  const double below = floor(nearly_whole);
  return copysign(nearly_whole - below > 0.5 ? below + 1 : below, x / y);
}

/// By squaring; `exponent` is at least 1.
template <class T>
T whole_power(T x, Unsigned exponent) {
  if (exponent == 1) {
    return x;
  }
  const T even = whole_power(multiply(x, x), exponent / 2);
  return exponent % 2 == 0 ? even : multiply(x, even);
}

template <std::integral T>
T pow(T x, T y) {
  return y == 0 ? 1 : whole_power(x, static_cast<Unsigned>(y));
}
inline double pow(double x, double y) { return std::pow(x, y); }
inline Complex pow(Complex x, Complex y) {
  if (y == 0.0) {
    return 1;
  }
  if (x == 0.0) {
    return y.real() > 0 ? Complex() : Complex(not_a_number, not_a_number);
  }
  // As in NumPy, small whole powers are products, so that 1j ** 2 is exactly -1.
  if (y == trunc(y.real()) && std::abs(y.real()) < 100) {
    const Complex power = whole_power(x, static_cast<Unsigned>(std::abs(y.real())));
    return y.real() < 0 ? divide(Complex(1), power) : power;
  }
  return std::pow(x, y);
}

inline Unsigned abs(Unsigned x) { return x; }
inline Signed abs(Signed x) { return x < 0 ? negative(x) : x; }
inline double abs(double x) { return std::abs(x); }
inline double abs(Complex z) { return hypot(z.real(), z.imag()); }

template <class T>
T sign(T x) {
  return isnan(x) ? x : static_cast<T>(less(T{0}, x)) - static_cast<T>(less(x, T{0}));
}
inline Complex sign(Complex z) {
  if (std::isinf(z.real()) != std::isinf(z.imag())) {
    return std::isinf(z.real()) ? Complex(sign(z.real()), 0) : Complex(0, sign(z.imag()));
  }
  return z == 0.0 ? Complex() : Complex(Extended(z) / std::abs(Extended(z)));
}

inline double round(double x) { return std::nearbyint(x); }
inline Complex round(Complex z) { return {round(z.real()), round(z.imag())}; }

inline double nextafter(double x, double y, DType dtype) {
  if (dtype == float64 || isnan(x) || isnan(y) || x == y) {
    return std::nextafter(x, y);
  }
  if (dtype == float32) {
    return std::nextafter(static_cast<float>(x), static_cast<float>(y));
  }
  // Magnitudes are ordered as their bits are.
  const auto step = [&](auto magnitude) {
    magnitude.bits += x == 0 || (x < y) == (x > 0) ? 1 : -1;
    return copysign(static_cast<double>(magnitude), x == 0 ? y : x);
  };
  return dtype == float16 ? step(Float16(abs(x))) : step(BFloat16(abs(x)));
}

// ---- Exponentials and logarithms ----

inline double logaddexp(double x, double y) {
  // Equal infinities have no difference.
  return x == y ? x + std::numbers::ln2 : maximum(x, y) + log1p(exp(-abs(x - y)));
}

Complex exp2(std::same_as<Complex> auto z, DType dtype) {
  return exp(dtype == complex64 ? Complex(std::complex<float>(z) * std::numbers::ln2_v<float>)
                                : z * std::numbers::ln2);
}

inline Complex expm1(Complex z) {
  if (!(abs(z.real()) < 1)) {
    return exp(z) - 1.0;
  }
  const double half_sine = sin(z.imag() / 2);
  return {(expm1(z.real()) * cos(z.imag())) - (2 * half_sine * half_sine),
          exp(z.real()) * sin(z.imag())};
}

inline Complex log1p(Complex z) {
  if (!(abs(z) < 0.5)) {
    return log(z + 1.0);
  }
  const double squared_magnitude_less_one = (z.real() * (2 + z.real())) + (z.imag() * z.imag());
  return {log1p(squared_magnitude_less_one) / 2, atan2(z.imag(), 1 + z.real())};
}

inline Complex log2(Complex z) { return log(z) / std::numbers::ln2; }

// ---- Parts and bits ----

inline Complex make_complex(double x, double y) { return {x, y}; }
inline double real_part(Complex z) { return z.real(); }
inline double imag_part(Complex z) { return z.imag(); }

auto bitwise_and(auto x, auto y) { return x & y; }
auto bitwise_or(auto x, auto y) { return x | y; }
auto bitwise_xor(auto x, auto y) { return x ^ y; }
auto bitwise_invert(auto x, DType dtype) { return dtype == boolean ? x ^ 1 : ~x; }

template <class T>
T bitwise_left_shift(T x, T y) {
  return wrapping(y) < 64 ? x << y : 0;
}

template <class T>
T bitwise_right_shift(T x, T y) {
  return wrapping(y) < 64 ? x >> y : x >> 63 >> 1;
}

}  // namespace tenon::reference::formula
