// Operands from all of the range, and above all from where functions are hard.
#pragma once

#include <cmath>
#include <limits>
#include <numbers>
#include <random>
#include <utility>

#include "gpu/emulation/library.hpp"

namespace tenon::emulation {

template <class Real>
class Operands {
 public:
  using Pair = std::pair<Parts<Real>, Parts<Real>>;

  explicit Operands(std::uint64_t seed) : engine_(seed) {}

  Pair draw(std::string_view function) {
    if (function == "real_cos_sin_of_turns") {
      return {{static_cast<Real>(std::fmod(std::abs(moderate()), 1)), 0}, {}};
    }
    if (function == "real_pow" && below(2) == 0) {
      // The error of the logarithm counts most where the power is near the end of the range.
      const Real base = below(2) == 0 ? between(0.5, 2) : std::abs(any());
      return {{base, 0}, {static_cast<Real>(any_logarithm() / std::log(base)), 0}};
    }
    if (function == "real_erfc" && below(2) == 0) {
      return {{between(0, Limits::digits > 24 ? 28 : 11), 0}, {}};
    }
    if (function == "real_lgamma" && below(2) == 0) {
      // Its zeros and poles are at or near whole numbers.
      const Real step = octaves(-Limits::digits, -1) * (below(2) == 0 ? 1 : -1);
      return {{static_cast<Real>(below(16) - 12) + step, 0}, {}};
    }
    if (function == "complex_pow") {
      const Parts<Real> whole{static_cast<Real>(below(199) - 99), 0};
      return {any_complex(), below(2) == 0 ? whole : Parts<Real>{between(-4, 4), between(-4, 4)}};
    }
    if (function.starts_with("complex")) {
      return {any_complex(), any_complex()};
    }
    return {{any(), 0}, {any(), 0}};
  }

 private:
  using Limits = std::numeric_limits<Real>;
  static constexpr int least_exponent = Limits::min_exponent - Limits::digits;

  int below(int count) { return static_cast<int>(engine_() % count); }

  Real between(double low, double high) {
    return static_cast<Real>(low + ((high - low) * std::ldexp(engine_(), -64)));
  }

  Real octaves(int least, int most) {
    return std::ldexp(between(1, 2), least + below(most - least + 1));
  }

  Real moderate() { return octaves(-Limits::digits - 4, 32); }
  Real any_logarithm() { return between(least_exponent, Limits::max_exponent + 1) * Real(0.7); }

  Real any_size() {
    // The last is the number nearest to a multiple of pi / 2.
    const auto nearest =
        static_cast<Real>(Limits::digits > 24 ? 0x1.6ac5b262ca1ffp849 : 0x1.f37c8ap95);
    const std::array<Real, 10> special{0,
                                       1,
                                       0.5,
                                       2,
                                       Limits::denorm_min(),
                                       Limits::min(),
                                       Limits::max(),
                                       Limits::infinity(),
                                       Limits::quiet_NaN(),
                                       nearest};
    switch (below(10)) {
      case 0:
        return special.at(below(special.size()));
      case 1:
      case 2:
        return octaves(least_exponent, Limits::max_exponent - 1);
      case 3:
        return moderate();
      case 4:
        return 1 + (octaves(-Limits::digits, -2) * (below(2) == 0 ? 1 : -1));
      case 5:  // Their quotients and roots are nearly ties.
        return std::ldexp(1 + ((below(17) - 8) * Limits::epsilon() / 2), below(4));
      case 6:
        return static_cast<Real>(std::floor(octaves(0, 26)) * std::numbers::pi_v<long double> / 2);
      case 7:
        return below(2) == 0 ? any_logarithm() : below(40) / Real(2);
      default:
        return between(0, below(2) == 0 ? 1.5 : 8);
    }
  }

  Real any() { return below(2) == 0 ? any_size() : -any_size(); }

  Parts<Real> any_complex() {
    if (below(4) != 0) {
      return {any(), any()};
    }
    const Real size = any();
    const Real angle = between(-4, 4);
    return {size * std::cos(angle), size * std::sin(angle)};
  }

  std::mt19937_64 engine_;
};

}  // namespace tenon::emulation
