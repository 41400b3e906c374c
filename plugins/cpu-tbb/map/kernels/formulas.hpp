// Each op of the table on single elements, under the table's name for it.
#pragma once

#include <bit>
#include <cmath>
#include <complex>
#include <cstdint>
#include <numbers>
#include <tenon/dtype.hpp>
#include <tenon/plugin/log_gamma.hpp>
#include <type_traits>

#include "map/kernels/complex_formulas.hpp"

namespace tenon::cpu::map::formula {

/// The type in which arithmetic on T wraps, where T is an integer.
template <class T>
using Wrapping = std::conditional_t<std::is_integral_v<T>,
                                    std::conditional_t<sizeof(T) == 8, std::uint64_t, unsigned>, T>;

template <class T>
constexpr Wrapping<T> wrapping(T x) {
  return static_cast<Wrapping<T>>(x);  // NOLINT(bugprone-signed-char-misuse): int8 is a number
}

// ---- Tests and order ----

// The branch in || or && would keep a loop from being vectorised.
constexpr bool either(bool x, bool y) { return x | y; }
constexpr bool both(bool x, bool y) { return x & y; }

inline constexpr auto isnan = []<class T>(T x) -> bool {
  if constexpr (is_complex_v<T>) {
    return std::isunordered(x.real(), x.imag());
  } else if constexpr (std::is_integral_v<T>) {
    return false;
  } else {
    return std::isnan(+x);
  }
};

inline constexpr auto isinf = []<class T>(T x) -> bool {
  if constexpr (is_complex_v<T>) {
    constexpr auto infinity = std::numeric_limits<typename T::value_type>::infinity();
    return either(std::abs(x.real()) == infinity, std::abs(x.imag()) == infinity);
  } else {
    return std::abs(x) == std::numeric_limits<T>::infinity();
  }
};

inline constexpr auto isfinite = []<class T>(T x) -> bool {
  if constexpr (is_complex_v<T>) {
    constexpr auto infinity = std::numeric_limits<typename T::value_type>::infinity();
    return both(std::abs(x.real()) < infinity, std::abs(x.imag()) < infinity);
  } else {
    return std::abs(x) < std::numeric_limits<T>::infinity();
  }
};

inline constexpr auto signbit = []<class T>(T x) -> bool {
  return std::bit_cast<std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>>(x) < 0;
};

inline constexpr auto equal = []<class T>(T x, T y) -> bool {
  if constexpr (is_complex_v<T>) {
    return both(x.real() == y.real(), x.imag() == y.imag());
  } else {
    return x == y;
  }
};

inline constexpr auto not_equal = []<class T>(T x, T y) -> bool { return !equal(x, y); };

inline constexpr auto less = []<class T>(T x, T y) -> bool {
  if constexpr (is_complex_v<T>) {
    return either(both(x.real() < y.real(), !std::isunordered(x.imag(), y.imag())),
                  both(x.real() == y.real(), x.imag() < y.imag()));
  } else {
    return x < y;
  }
};

inline constexpr auto less_equal = []<class T>(T x, T y) -> bool {
  if constexpr (is_complex_v<T>) {
    return either(less(x, y), equal(x, y));
  } else {
    return x <= y;
  }
};

inline constexpr auto maximum = []<class T>(T x, T y) {
  return either(less_equal(y, x), isnan(x)) ? x : y;
};
inline constexpr auto minimum = []<class T>(T x, T y) {
  return either(less_equal(x, y), isnan(x)) ? x : y;
};

/// The minimum or maximum for a reduction. On reals it gives the same bits in any order: -0 is less
/// than 0, and there is one NaN.
template <tenon_reduction kind>
struct Extreme {
  static constexpr bool is_min = kind == TENON_REDUCE_MIN;

  /// Whether `x` lies at least as far in this direction, and neither is NaN.
  template <class T>
  static bool holds(T x, T y) {
    return is_min ? less_equal(x, y) : less_equal(y, x);
  }

  template <class T>
  T operator()(T x, T y) const {
    if constexpr (std::is_floating_point_v<T>) {
      using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
      const auto one_way = std::bit_cast<Bits>((is_min ? x < y : x > y) ? x : y);
      const auto other_way = std::bit_cast<Bits>((is_min ? y < x : y > x) ? y : x);
      const auto number = std::bit_cast<T>(is_min ? one_way | other_way : one_way & other_way);
      return std::isunordered(x, y) ? std::numeric_limits<T>::quiet_NaN() : number;
    } else {
      return is_min ? minimum(x, y) : maximum(x, y);
    }
  }
};

// ---- Arithmetic ----

inline constexpr auto add = []<class T>(T x, T y) { return T(wrapping(x) + wrapping(y)); };
inline constexpr auto subtract = []<class T>(T x, T y) { return T(wrapping(x) - wrapping(y)); };
inline constexpr auto negative = []<class T>(T x) { return T(-wrapping(x)); };

inline constexpr auto multiply = []<class T>(T x, T y) {
  if constexpr (is_complex_v<T>) {
    return complex_formula::multiply(x, y);
  } else {
    return T(wrapping(x) * wrapping(y));
  }
};

inline constexpr auto divide = []<class T>(T x, T y) {
  if constexpr (is_complex_v<T>) {
    return complex_formula::divide(x, y);
  } else {
    return x / y;
  }
};

template <class T>
struct Division {
  T quotient;
  T remainder;
};

/// Python's divmod, with NumPy's answers where that raises.
template <class T>
Division<T> divide_down(T x, T y) {
  if constexpr (std::is_floating_point_v<T>) {
    const T rest = std::fmod(x, y);
    if (y == 0) {
      return {x / y, rest};
    }
    const bool borrow = rest != 0 && (y < 0) != (rest < 0);
    const T quotient = ((x - rest) / y) - (borrow ? 1 : 0);
    const T whole = std::floor(quotient);
    const T nearest = quotient - whole > T{0.5} ? whole + 1 : whole;
    const T signed_rest = borrow ? rest + y : rest;
    return {quotient == 0 ? std::copysign(T{0}, x / y) : nearest,
            rest == 0 ? std::copysign(T{0}, y) : signed_rest};
  } else {
    if (y == 0) {
      return {0, 0};
    }
    if (std::is_signed_v<T> && y == T(-1)) {
      return {negative(x), 0};
    }
    const T rest = x % y;
    const bool borrow = both(rest != 0, less(y, T{0}) != less(rest, T{0}));
    return {T((x / y) - borrow), T(rest + (borrow ? y : 0))};
  }
}

inline constexpr auto floor_divide = []<class T>(T x, T y) { return divide_down(x, y).quotient; };
inline constexpr auto remainder = []<class T>(T x, T y) { return divide_down(x, y).remainder; };

inline constexpr auto pow = []<class T>(T x, T y) {
  if constexpr (is_complex_v<T>) {
    return complex_formula::pow(x, y);
  } else if constexpr (std::is_floating_point_v<T>) {
    return y == 2 ? x * x : std::pow(x, y);
  } else {
    T result = 1;
    for (; y > 0; y /= 2) {
      result = y % 2 != 0 ? multiply(result, x) : result;
      x = multiply(x, x);
    }
    return result;
  }
};

inline constexpr auto abs = []<class T>(T x) {
  if constexpr (std::is_integral_v<T>) {
    return less(x, T{0}) ? negative(x) : x;
  } else {
    return std::abs(x);
  }
};

inline constexpr auto sign = []<class T>(T x) {
  if constexpr (is_complex_v<T>) {
    return complex_formula::sign(x);
  } else {
    const T positive = less(T{0}, x) ? T{1} : T{0};
    const T number = less(x, T{0}) ? T(-1) : positive;
    return isnan(x) ? x : number;
  }
};

// ---- Bits ----

inline constexpr auto bitwise_and = []<class T>(T x, T y) { return T(x & y); };
inline constexpr auto bitwise_or = []<class T>(T x, T y) { return T(x | y); };
inline constexpr auto bitwise_xor = []<class T>(T x, T y) { return T(x ^ y); };
inline constexpr auto bitwise_invert = []<class T>(T x) { return T(~x); };

/// `shifted(count)` if y is in [0, width), else `emptied`.
template <class T>
T shift(T y, T emptied, auto shifted) {
  constexpr Wrapping<T> width = 8 * sizeof(T);
  const T result = shifted(wrapping(y) % width);
  return wrapping(y) < width ? result : emptied;
}

inline constexpr auto bitwise_left_shift = []<class T>(T x, T y) {
  return shift(y, T{0}, [x](auto count) { return T(wrapping(x) << count); });
};

inline constexpr auto bitwise_right_shift = []<class T>(T x, T y) {
  return shift(y, T(-int{less(x, T{0})}), [x](auto count) { return T(x >> count); });
};

inline constexpr auto copysign = []<class T>(T x, T y) { return std::copysign(x, y); };

inline constexpr auto nextafter = []<class T>(T x, T y) {
  if constexpr (is_half_v<T>) {
    if (isnan(x) || isnan(y) || x == y) {
      return isnan(x) ? x : y;
    }
    const int away_from_zero = (x < y) == (x > 0) ? 1 : -1;
    const int bits = x == 0 ? (y.bits & 0x8000) | 1 : x.bits + away_from_zero;
    return std::bit_cast<T>(static_cast<std::uint16_t>(bits));
  } else {
    return std::nextafter(x, y);
  }
};

// ---- Parts and rounding ----

inline constexpr auto make_complex = []<class T>(T x, T y) { return std::complex<T>(x, y); };
inline constexpr auto conj = [](auto x) { return std::conj(x); };
inline constexpr auto real_part = [](auto x) { return x.real(); };
inline constexpr auto imag_part = [](auto x) { return x.imag(); };
inline constexpr auto floor = [](auto x) { return std::floor(x); };
inline constexpr auto ceil = [](auto x) { return std::ceil(x); };
inline constexpr auto trunc = [](auto x) { return std::trunc(x); };

inline constexpr auto round = []<class T>(T x) {
  if constexpr (is_complex_v<T>) {
    return T(std::rint(x.real()), std::rint(x.imag()));
  } else {
    return std::rint(x);
  }
};

// ---- Elementary functions ----

inline constexpr auto sqrt = [](auto x) { return std::sqrt(x); };
inline constexpr auto exp = [](auto x) { return std::exp(x); };
inline constexpr auto log = [](auto x) { return std::log(x); };
inline constexpr auto sin = [](auto x) { return std::sin(x); };
inline constexpr auto cos = [](auto x) { return std::cos(x); };
inline constexpr auto tan = [](auto x) { return std::tan(x); };
inline constexpr auto asin = [](auto x) { return std::asin(x); };
inline constexpr auto acos = [](auto x) { return std::acos(x); };
inline constexpr auto atan = [](auto x) { return std::atan(x); };
inline constexpr auto sinh = [](auto x) { return std::sinh(x); };
inline constexpr auto cosh = [](auto x) { return std::cosh(x); };
inline constexpr auto tanh = [](auto x) { return std::tanh(x); };
inline constexpr auto asinh = [](auto x) { return std::asinh(x); };
inline constexpr auto acosh = [](auto x) { return std::acosh(x); };
inline constexpr auto atanh = [](auto x) { return std::atanh(x); };
inline constexpr auto erf = [](auto x) { return std::erf(x); };
inline constexpr auto erfc = [](auto x) { return std::erfc(x); };
inline constexpr auto lgamma = [](auto x) { return plugin::log_gamma(x); };
inline constexpr auto atan2 = []<class T>(T x, T y) { return std::atan2(x, y); };
inline constexpr auto hypot = []<class T>(T x, T y) { return std::hypot(x, y); };

/// glibc's is up to 4 ULP off in double, and misses whole roots.
inline constexpr auto cbrt = []<class T>(T x) {
  using Wider = std::conditional_t<std::is_same_v<T, float>, double, long double>;
  return static_cast<T>(std::cbrt(static_cast<Wider>(x)));
};

inline constexpr auto exp2 = []<class T>(T x) {
  if constexpr (is_complex_v<T>) {
    return std::exp(x * std::numbers::ln2_v<typename T::value_type>);
  } else {
    return std::exp2(x);
  }
};

inline constexpr auto expm1 = []<class T>(T x) {
  if constexpr (is_complex_v<T>) {
    return complex_formula::expm1(x);
  } else {
    return std::expm1(x);
  }
};

inline constexpr auto log1p = []<class T>(T x) {
  if constexpr (is_complex_v<T>) {
    return complex_formula::log1p(x);
  } else {
    return std::log1p(x);
  }
};

inline constexpr auto log2 = []<class T>(T x) {
  if constexpr (is_complex_v<T>) {
    return std::log(x) * std::numbers::log2e_v<typename T::value_type>;
  } else {
    return std::log2(x);
  }
};

inline constexpr auto log10 = []<class T>(T x) {
  if constexpr (is_complex_v<T>) {
    return std::log(x) * std::numbers::log10e_v<typename T::value_type>;
  } else {
    return std::log10(x);
  }
};

inline constexpr auto logaddexp = []<class T>(T x, T y) {
  if (x == y) {
    return x + std::numbers::ln2_v<T>;  // Equal infinities have no difference.
  }
  return maximum(x, y) + std::log1p(std::exp(-std::abs(x - y)));
};

// ---- Casts ----

/// A bool is held as a byte, since compilers vectorise bytes more readily.
template <class T>
using Stored = std::conditional_t<std::is_same_v<T, bool>, std::uint8_t, T>;

template <class To>
struct Cast {
  template <class From>
  To operator()(From x) const {
    return convert<To>(x);
  }
};

}  // namespace tenon::cpu::map::formula
