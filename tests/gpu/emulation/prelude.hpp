// The types and built-in functions that the kernel library uses, under GLSL's names.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <type_traits>

#include "gpu/emulation/library.hpp"

#define ROLLED

namespace tenon::emulation {

// NOLINTBEGIN(readability-identifier-naming)

using uint = std::uint32_t;

template <class T>
struct Two {
  Two(T first, T second) : x(first), y(second) {}
  T x, y;
};
using vec2 = Two<float>;
using dvec2 = Two<double>;
using uvec2 = Two<uint>;

struct uvec4 {
  uvec4(uint first, uint second, uint third, uint fourth)
      : x(first), y(second), z(third), w(fourth) {}
  uint x, y, z, w;
};

using std::abs, std::floor, std::max, std::min;

inline uint floatBitsToUint(float x) { return std::bit_cast<uint>(x); }
inline float uintBitsToFloat(uint bits) { return std::bit_cast<float>(bits); }
inline uvec2 unpackDouble2x32(double x) { return std::bit_cast<uvec2>(x); }
inline double packDouble2x32(uvec2 words) { return std::bit_cast<double>(words); }
inline uint mul_high(uint a, uint b) { return (std::uint64_t{a} * b) >> 32U; }
auto roundEven(auto x) { return std::nearbyint(x); }

// NOLINTEND(readability-identifier-naming)

template <class Real>
Real fma(Real x, Real y, Real z) {
  return device.fuses ? std::fma(x, y, z) : (x * y) + z;
}

/// The float32 that is furthest from x within `ulps`, on a side that x's bits choose.
inline float estimate(double x, double ulps) {
  if (!std::isnormal(static_cast<float>(x))) {
    return static_cast<float>(x);
  }
  const double ulp = std::ldexp(1.0, std::ilogb(x) - 23);
  const bool is_above = std::popcount(std::bit_cast<std::uint64_t>(x)) % 2 == 0;
  const double steps = is_above ? std::floor((x / ulp) + ulps) : std::ceil((x / ulp) - ulps);
  return static_cast<float>(steps * ulp);
}

template <class Real>
Real sqrt(Real x) {
  return device.estimates ? estimate(std::sqrt(double{x}), 3) : std::sqrt(x);
}

/// `x / y` is written as `x / ByDevice() / y`.
struct ByDevice {};

template <class Real>
struct Dividend {
  Real operator/(Real y) const {
    if (!device.estimates) {
      return x / y;
    }
    const bool is_promised = abs(y) >= 0x1p-126 && abs(y) <= 0x1p126;
    return is_promised ? estimate(double{x} / y, 2.5) : NAN;
  }
  Real x;
};

template <class Real>
Dividend<Real> operator/(Real x, ByDevice /*tag*/) {
  return {x};
}

/// Gives each of the library's functions the one signature.
template <auto Op, class Real>
Parts<Real> call(Parts<Real> x, Parts<Real> y) {
  const auto result = [&]<class Result, class T, class... Second>(Result (*op)(T, Second...)) {
    if constexpr (std::is_same_v<T, Real>) {
      return op(x[0], Second{y[0]}...);
    } else {
      return op(T(x[0], x[1]), Second(y[0], y[1])...);
    }
  }(Op);
  if constexpr (std::is_class_v<decltype(result)>) {
    return {result.x, result.y};
  } else {
    return {static_cast<Real>(result), 0};
  }
}

}  // namespace tenon::emulation
