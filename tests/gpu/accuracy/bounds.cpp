// Holds the kernel library to its error bounds on devices that no driver here resembles.
#include <algorithm>
#include <cstdio>
#include <sstream>

#ifdef __SSE__
#include <xmmintrin.h>
#endif

#include "gpu/accuracy/operands.hpp"
#include "gpu/accuracy/oracle.hpp"
#include "support/catch.hpp"

namespace tenon::emulation {
namespace {

constexpr std::array devices{
    Device{.name = "CUDA", .is_cuda = true, .fuses = true},
    Device{.name = "exact, unfused"},
    Device{.name = "estimating, unfused", .estimates = true},
    Device{.name = "estimating, fused", .fuses = true, .estimates = true},
#ifdef __SSE__
    Device{.name = "estimating, flushing", .fuses = true, .estimates = true, .flushes = true},
#endif
};

template <class Real>
Parts<Real> run(const Function<Real>& function, Parts<Real> x, Parts<Real> y) {
#ifdef __SSE__
  constexpr unsigned flush_results_and_operands = 0x8040;
  const unsigned before = _mm_getcsr();
  _mm_setcsr(device.flushes ? before | flush_results_and_operands : before);
#endif
  const Parts<Real> result = function.call(x, y);
#ifdef __SSE__
  _mm_setcsr(before);
#endif
  return result;
}

/// In ULP of `size`. A wrong class or sign of zero is infinitely wrong.
template <class Real>
double error_of(Real actual, Wide expected, Wide size, bool has_signed_zeros) {
  using Limits = std::numeric_limits<Real>;
  if (std::isnan(actual) || std::isnan(expected)) {
    return std::isnan(actual) == std::isnan(expected) ? 0 : INFINITY;
  }
  if (actual == 0 && expected == 0 && has_signed_zeros) {
    return std::signbit(actual) == std::signbit(expected) ? 0 : INFINITY;
  }
  // An infinity stands for the first number beyond the range.
  const Wide beyond = std::ldexp(1.0L, Limits::max_exponent);
  const Wide gap =
      std::clamp<Wide>(actual, -beyond, beyond) - std::clamp(expected, -beyond, beyond);
  const int exponent = std::max(std::ilogb(size), Limits::min_exponent - 1);
  return static_cast<double>(std::ldexp(std::abs(gap), Limits::digits - 1 - exponent));
}

template <class Real>
struct Sample {
  Sample(const Oracle& oracle, const Operands<Real>::Pair& operands)
      : x(operands.first), y(operands.second), expected(oracle.value({x[0], x[1]}, {y[0], y[1]})) {
    const auto finite = [](Wide part) { return std::isfinite(part) ? part : 0; };
    size = std::hypot(finite(expected.real()), finite(expected.imag()));
    if (oracle.scale != nullptr) {
      size = std::max(size, finite(oracle.scale({x[0], x[1]}, {y[0], y[1]})));
    }
  }

  [[nodiscard]] bool has(int kind) const {
    const std::array parts{x[0], x[1], y[0], y[1], Real(expected.real()), Real(expected.imag())};
    return std::ranges::any_of(parts, [&](Real part) { return std::fpclassify(part) == kind; });
  }

  /// Whether flushing may change the answer. One that is measured at a scale has a smaller term.
  [[nodiscard]] bool nears_denormals(const Oracle& oracle) const {
    using Limits = std::numeric_limits<Real>;
    const Wide least = Limits::min() * (1 + (4 * Limits::epsilon()));
    const auto is_below = [&](Wide part) { return part != 0 && std::abs(part) < least; };
    return has(FP_SUBNORMAL) || is_below(expected.real()) || is_below(expected.imag()) ||
           (oracle.scale != nullptr && is_below(size * Limits::epsilon()));
  }

  Parts<Real> x;
  Parts<Real> y;
  WideComplex expected;
  Wide size;
};

template <class Real>
std::vector<Sample<Real>> draw_samples(const Oracle& oracle, std::size_t count) {
  Operands<Real> operands(Catch::rngSeed());
  std::vector<Sample<Real>> samples;
  while (samples.size() < count) {
    const Sample<Real> sample(oracle, operands.draw(oracle.name));
    const bool is_special = sample.has(FP_NAN) || sample.has(FP_INFINITE) || sample.size == 0;
    if (!oracle.is_regular_only || !is_special) {
      samples.push_back(sample);
    }
  }
  return samples;
}

/// Checks the bound on each device, and returns the worst error.
template <class Real>
double check_bound(const Oracle& oracle, std::size_t count) {
  const std::vector<Sample<Real>> samples = draw_samples<Real>(oracle, count);
  double worst_of_all = 0;
  for (const Device& each : devices) {
    device = each;
    const auto function = std::ranges::find_if(functions<Real>(), [&](const Function<Real>& row) {
      return row.name == oracle.name && row.is_cuda == device.is_cuda;
    });
    REQUIRE(function != functions<Real>().end());
    double worst = 0;
    std::ostringstream where;
    for (const Sample<Real>& sample : samples) {
      if (device.flushes && sample.nears_denormals(oracle)) {
        continue;
      }
      const auto [real, imag] = run(*function, sample.x, sample.y);
      const bool signs = !oracle.is_regular_only;
      const double error = std::max(error_of(real, sample.expected.real(), sample.size, signs),
                                    error_of(imag, sample.expected.imag(), sample.size, signs));
      if (error > worst) {
        worst = error;
        where.str("");
        where << std::hexfloat << std::complex(sample.x[0], sample.x[1]) << ", "
              << std::complex(sample.y[0], sample.y[1]) << " gives " << std::complex(real, imag)
              << " for " << std::complex<double>(sample.expected);
      }
    }
    INFO(oracle.name << " in " << 8 * sizeof(Real) << " bits, " << device.name << ": "
                     << where.str());
    CHECK(worst <= oracle.bound);
    worst_of_all = std::max(worst_of_all, worst);
  }
  return worst_of_all;
}

TEMPLATE_TEST_CASE("each function keeps its bound however a device divides and fuses", "", float,
                   double) {
  for (const Oracle& oracle : oracles<TestType>()) {
    check_bound<TestType>(oracle, 3000);
  }
}

TEST_CASE("a long run prints the worst errors", "[.survey]") {
  constexpr std::size_t count = 100'000;
  const std::vector<Oracle> singles = oracles<float>();
  const std::vector<Oracle> doubles = oracles<double>();
  for (std::size_t i = 0; i < singles.size(); ++i) {
    const double single_error = check_bound<float>(singles[i], count);
    const double double_error = check_bound<double>(doubles[i], count);
    std::printf("%-22s %5.2f %5.2f\n", std::string(singles[i].name).c_str(), single_error,
                double_error);
  }
}

}  // namespace
}  // namespace tenon::emulation
