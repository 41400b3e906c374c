#include "gpu/accuracy/oracle.hpp"

#include <array>
#include <numbers>

namespace tenon::emulation {
namespace {

template <class Real>
Real remainder_of(Real x, Real y) {
  const Real rest = std::fmod(x, y);
  return std::copysign(rest != 0 && (rest < 0) != (y < 0) ? rest + y : rest, y);
}

Wide floor_of_quotient(Wide x, Wide y) {
  const Wide rest = std::fmod(x, y);
  const Wide whole = std::nearbyint((x - rest) / y) - (rest != 0 && (rest < 0) != (y < 0) ? 1 : 0);
  return y == 0 ? x / y : std::copysign(whole, x / y);
}

Wide log_of_sum(Wide x, Wide y) {
  return std::max(x, y) + std::log1p(std::exp(x == y ? 0 : -std::abs(x - y)));
}

/// The rounding of the gap is magnified by the gap.
Wide scale_of_log_of_sum(WideComplex x, WideComplex y) {
  const Wide gap = std::abs(x - y);
  return std::abs(std::max(x.real(), y.real())) + ((1 + gap) * std::log1p(std::exp(-gap)));
}

/// The terms of the reflection formula cancel at the zeros below -2.
Wide scale_of_log_gamma(WideComplex x, WideComplex /*unused*/) {
  return x.real() < 0 ? 1 + std::lgamma(1 - x.real()) : 0;
}

Wide scale_of_power(WideComplex x, WideComplex y) {
  return std::abs(std::pow(x, y)) * (1 + (std::abs(y) * (1 + std::abs(std::log(x)))));
}

WideComplex exp_less_one(WideComplex z) {
  return std::abs(z.real()) < 1 ? 2.0L * std::exp(z / 2.0L) * std::sinh(z / 2.0L)
                                : std::exp(z) - 1.0L;
}

WideComplex log_of_one_more(WideComplex z) {
  return std::abs(z) < 0.5 ? 2.0L * std::atanh(z / (2.0L + z)) : std::log(z + 1.0L);
}

/// In quarter turns, so that the axes are exact.
WideComplex direction_of_turns(Wide turns) {
  const Wide quarters = std::nearbyint(4 * turns);
  const std::array<WideComplex, 4> axes{{{1, 0}, {0, 1}, {-1, 0}, {0, -1}}};
  return axes.at(static_cast<int>(quarters) % 4) *
         std::polar(1.0L, ((4 * turns) - quarters) * std::numbers::pi_v<Wide> / 2);
}

}  // namespace

#define OF_COMPLEX(value) \
  []([[maybe_unused]] WideComplex z, [[maybe_unused]] WideComplex w) { return WideComplex(value); }
#define OF_REAL(value) \
  OF_COMPLEX(          \
      []([[maybe_unused]] Wide x, [[maybe_unused]] Wide y) { return value; }(z.real(), w.real()))
#define IN_BOTH(name, real_bound, complex_bound)                     \
  Oracle{"real_" #name, real_bound, OF_REAL(std::name(x))}, Oracle { \
    "complex_" #name, complex_bound, OF_COMPLEX(std::name(z))        \
  }

template <class Real>
std::vector<Oracle> oracles() {
  // Where one answer is allowed, the oracle rounds once, in Real.
  return {
      {"real_divide", 0, OF_REAL(Real(x) / Real(y))},
      {"real_sqrt", 0, OF_REAL(std::sqrt(Real(x)))},
      {"real_sign", 0, OF_REAL(std::isnan(x) ? x : (x > 0) - (x < 0))},
      {"real_floor", 0, OF_REAL(std::floor(x))},
      {"real_ceil", 0, OF_REAL(std::ceil(x))},
      {"real_trunc", 0, OF_REAL(std::trunc(x))},
      {"real_round", 0, OF_REAL(std::nearbyint(x))},
      {"real_nextafter", 0, OF_REAL(std::nextafter(Real(x), Real(y)))},
      {"real_remainder", 0, OF_REAL(remainder_of<Real>(x, y))},
      {"real_floor_divide", 1.5, OF_REAL(floor_of_quotient(x, y))},
      {"real_pow", 1.5, OF_REAL(std::pow(x, y))},
      {"real_atan2", 1, OF_REAL(std::atan2(x, y))},
      {"real_hypot", 1.5, OF_REAL(std::hypot(x, y))},
      {"real_logaddexp", 2, OF_REAL(std::isnan(y) ? y : log_of_sum(x, y)), scale_of_log_of_sum},
      {"real_cbrt", 1, OF_REAL(std::cbrt(x))},
      {"real_exp2", 1, OF_REAL(std::exp2(x))},
      {"real_expm1", 1.5, OF_REAL(std::expm1(x))},
      {"real_log1p", 1.5, OF_REAL(std::log1p(x))},
      {"real_log2", 1.5, OF_REAL(std::log2(x))},
      {"real_erf", 1.5, OF_REAL(std::erf(x))},
      {"real_erfc", 3, OF_REAL(std::erfc(x))},
      {"real_lgamma", 3, OF_REAL(std::lgamma(x)), scale_of_log_gamma},
      {"real_cos_sin_of_turns", 1, OF_REAL(direction_of_turns(x)), nullptr, true},
      IN_BOTH(exp, 1, 3),
      IN_BOTH(log, 1, 3),
      IN_BOTH(log10, 1.5, 3),
      IN_BOTH(sin, 1, 4),
      IN_BOTH(cos, 1, 4),
      IN_BOTH(tan, 1.5, 6),
      IN_BOTH(asin, 1, 5),
      IN_BOTH(acos, 1, 5),
      IN_BOTH(atan, 1, 4),
      IN_BOTH(sinh, 1.5, 4),
      IN_BOTH(cosh, 1, 4),
      IN_BOTH(tanh, 2, 6),
      IN_BOTH(asinh, 1.5, 5),
      IN_BOTH(acosh, 1.5, 5),
      IN_BOTH(atanh, 1.5, 4),
      {"complex_abs", 1.5, OF_COMPLEX(std::abs(z))},
      {"complex_sqrt", 2, OF_COMPLEX(std::sqrt(z))},
      {"complex_log2", 3, OF_COMPLEX(std::log(z) / std::numbers::ln2_v<Wide>)},
      {"complex_exp2", 3,
       OF_COMPLEX(std::exp(std::complex<Wide>(std::complex<Real>(z) * std::numbers::ln2_v<Real>)))},
      {"complex_sign", 2, OF_COMPLEX(z / std::abs(z)), nullptr, true},
      {"complex_divide", 4, OF_COMPLEX(z / w), nullptr, true},
      {"complex_expm1", 5, OF_COMPLEX(exp_less_one(z)), nullptr, true},
      {"complex_log1p", 4, OF_COMPLEX(log_of_one_more(z)), nullptr, true},
      {"complex_pow", 4, OF_COMPLEX(std::pow(z, w)), scale_of_power, true},
  };
}

template std::vector<Oracle> oracles<float>();
template std::vector<Oracle> oracles<double>();

}  // namespace tenon::emulation
