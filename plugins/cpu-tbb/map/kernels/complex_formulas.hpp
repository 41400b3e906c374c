// Complex functions that the standard library lacks, or defines otherwise than NumPy.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <limits>

namespace tenon::cpu::map::complex_formula {

template <class T>
std::complex<T> multiply(std::complex<T> x, std::complex<T> y) {
  return {(x.real() * y.real()) - (x.imag() * y.imag()),
          (x.real() * y.imag()) + (x.imag() * y.real())};
}

/// Above this, the sum of two parts may overflow.
template <class T>
inline constexpr T half_max = std::numeric_limits<T>::max() / 2;

/// Smith's method.
template <class T>
std::complex<T> divide(std::complex<T> x, std::complex<T> y) {
  if (y == T{0}) {
    return {x.real() / T{0}, x.imag() / T{0}};
  }
  const auto shrink = [](std::complex<T>& z) {
    const T factor = std::max(std::abs(z.real()), std::abs(z.imag())) > half_max<T> ? 0.5 : 1;
    z *= factor;
    return factor;
  };
  const T scale = shrink(y) / shrink(x);
  if (std::abs(y.real()) >= std::abs(y.imag())) {
    const T ratio = y.imag() / y.real();
    const T size = y.real() + (y.imag() * ratio);
    return {(x.real() + (x.imag() * ratio)) / size * scale,
            (x.imag() - (x.real() * ratio)) / size * scale};
  }
  const T ratio = y.real() / y.imag();
  const T size = y.imag() + (y.real() * ratio);
  return {((x.real() * ratio) + x.imag()) / size * scale,
          ((x.imag() * ratio) - x.real()) / size * scale};
}

/// Whole exponents of a smaller magnitude are worked out by multiplying.
inline constexpr int whole_powers_below = 100;

/// By squaring. `n` is positive.
template <class T>
std::complex<T> whole_power(std::complex<T> x, int n) {
  for (; n % 2 == 0; n /= 2) {
    x = multiply(x, x);
  }
  std::complex<T> result = x;
  for (n /= 2; n != 0; n /= 2) {
    x = multiply(x, x);
    result = n % 2 != 0 ? multiply(result, x) : result;
  }
  return result;
}

template <class T>
std::complex<T> pow(std::complex<T> x, std::complex<T> y) {
  constexpr T nan = std::numeric_limits<T>::quiet_NaN();
  if (y == T{0}) {
    return 1;
  }
  if (x == T{0}) {
    return y.real() > 0 ? std::complex<T>{} : std::complex<T>{nan, nan};
  }
  if (y.imag() == 0 && std::abs(y.real()) < whole_powers_below &&
      y.real() == std::trunc(y.real())) {
    const std::complex<T> power = whole_power(x, static_cast<int>(std::abs(y.real())));
    return y.real() > 0 ? power : divide<T>(1, power);
  }
  return std::complex<T>(std::pow(std::complex<double>(x), std::complex<double>(y)));
}

template <class T>
std::complex<T> sign(std::complex<T> x) {
  if (x == T{0}) {
    return 0;
  }
  if (std::isinf(x.real()) != std::isinf(x.imag())) {
    return std::isinf(x.real()) ? std::complex<T>{std::copysign(T{1}, x.real()), 0}
                                : std::complex<T>{0, std::copysign(T{1}, x.imag())};
  }
  // The magnitude must neither overflow nor be a denormal, which has few digits.
  const T larger = std::max(std::abs(x.real()), std::abs(x.imag()));
  if (larger > half_max<T>) {
    x /= T{2};
  } else if (larger < std::numeric_limits<T>::min()) {
    x /= std::numeric_limits<T>::epsilon();
  }
  return x / std::abs(x);
}

template <class T>
std::complex<T> expm1(std::complex<T> z) {
  const double x = z.real();
  const double y = z.imag();
  if (std::abs(x) < 1 && std::isfinite(y)) {
    const double half_sine = std::sin(y / 2);
    return {static_cast<T>((std::expm1(x) * std::cos(y)) - (2 * half_sine * half_sine)),
            static_cast<T>(std::exp(x) * std::sin(y))};
  }
  return std::exp(z) - T{1};
}

template <class T>
std::complex<T> log1p(std::complex<T> z) {
  const double x = z.real();
  const double y = z.imag();
  if (std::abs(x) < 0.5 && std::abs(y) < 1) {
    // |1 + z|^2 - 1, whose terms cancel near the unit circle about -1.
    const double excess = std::fma(x, x, std::fma(y, y, 2 * x));
    return {static_cast<T>(std::log1p(excess) / 2), static_cast<T>(std::atan2(y, 1 + x))};
  }
  return std::complex<T>(std::log(std::complex<double>(1 + x, y)));
}

}  // namespace tenon::cpu::map::complex_formula
