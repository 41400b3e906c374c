#include <numbers>
#include <tenon/arrange.hpp>
#include <tenon/distributions.hpp>
#include <tenon/elementwise.hpp>
#include <tenon/reductions.hpp>
#include <tenon/searching.hpp>
#include <tenon/views.hpp>

#include "ops/distributions/few_poisson.hpp"
#include "ops/distributions/parameters.hpp"

namespace tenon {
namespace core {
namespace {

/// The number of values whose cumulative probability a uniform has passed.
Tensor poisson_by_inversion(Generator& generator, const Tensor& rate, std::int64_t count) {
  constexpr int steps_per_pass = 6;
  const Tensor inverse = computed(1 / rate);
  // What is left of the uniform after value k, over k's probability. Once negative, it stays so.
  Tensor rest = (rand(generator, {count}) * exp(rate)) - 1;
  Tensor passed = zeros({count});
  for (int k = 0; k < greatest_by_inversion && any(rest >= 0).item<bool>();) {
    for (const int end = k + steps_per_pass; k < end;) {
      passed = std::move(passed) + (rest >= 0);
      rest = (std::move(rest) * (inverse * ++k)) - 1;
    }
  }
  return passed;
}

/// For a large rate the plain formula cancels badly, so Stirling's series takes log k! apart.
Tensor log_poisson(const Tensor& k, const Tensor& rate) {
  const Tensor excess = k - rate;
  const Tensor q = 1 / square(k);
  Tensor series =
      (1.0 / 12 - (q * (1.0 / 360 - (q * (1.0 / 1260 - (q * (1.0 / 1680 - (q / 1188)))))))) / k;
  Tensor large = excess - (k * log1p(excess / rate)) - (log(k * (2 * std::numbers::pi)) / 2) -
                 std::move(series);
  return where(k < 16, (k * log(rate)) - rate - lgamma(k + 1), std::move(large));
}

/// The rates at some positions. One rate for all stays one.
Tensor rates_at(const Tensor& rate, const Tensor& places) {
  return rate.rank() == 0 ? rate : take(rate, places);
}

/// One attempt at each of `count` draws, with -1 where it fails. The method is W. Hörmann's
/// transformed rejection with squeeze, Insurance: Mathematics and Economics 12 (1993), 39-45.
Tensor poisson_attempt(Generator& generator, const Tensor& rate, std::int64_t count) {
  const Tensor b = computed(0.931 + (2.53 * sqrt(rate)));
  const Tensor a = (0.02483 * b) - 0.059;
  const Tensor u = rand(generator, {count}) - 0.5;
  const Tensor v = rand(generator, {count});
  const Tensor margin = 0.5 - abs(u);
  Tensor k = computed(floor((((2 * a / margin) + b) * u) + rate + 0.43));

  const Tensor doubtful = flatnonzero((margin < 0.07) | (v > 0.9277 - (3.6224 / (b - 2))));
  const Tensor tried = take(k, doubtful);
  const Tensor its_b = rates_at(b, doubtful);
  Tensor hat = (1.1239 + (1.1328 / (its_b - 3.4))) /
               ((rates_at(a, doubtful) / square(0.5 - abs(take(u, doubtful)))) + its_b);
  Tensor fits =
      log(take(v, doubtful) * std::move(hat)) <= log_poisson(tried, rates_at(rate, doubtful));
  put(k, doubtful, where((tried >= 0) & std::move(fits), tried, -1));
  return k;
}

Tensor poisson_by_rejection(Generator& generator, const Tensor& rate, std::int64_t count) {
  Tensor k = poisson_attempt(generator, rate, count);
  if (const Tensor failed = flatnonzero(k < 0); failed.numel() != 0) {
    put(k, failed, poisson_by_rejection(generator, rates_at(rate, failed), failed.numel()));
  }
  return k;
}

}  // namespace
}  // namespace core

Tensor poisson(Generator& generator, Operand rate, const std::optional<Shape>& shape) {
  const core::Composing call("poisson", TENON_SLOT_RANDOM, {rate.tensor()});
  const Shape drawn = core::drawn_shape(call, shape, {rate});
  const std::int64_t count = core::count(drawn);
  if (count == 0) {
    return zeros(drawn, int64);
  }
  if (Tensor few = core::few_poisson(call.request(), generator, rate, drawn); few.defined()) {
    return few;
  }
  const Tensor given = abs(core::as_dtype(rate, float64).detach());
  const auto least = min(core::as_dtype(rate, float64)).item<double>();
  const auto greatest = max(given).item<double>();
  if (!(least >= 0 && greatest <= core::greatest_rate)) {
    core::fail<ValueError>("{}: expected a rate from 0 to 9e18, got {}", call.op(),
                           least < 0 ? least : greatest);
  }
  const Tensor rates =
      least == greatest ? full({}, greatest) : reshape(broadcast_to(given, drawn), {-1});
  Generator own = core::branch_of(generator);
  Tensor counts;
  if (least >= core::least_for_rejection) {
    counts = core::poisson_by_rejection(own, rates, count);
  } else if (greatest < core::least_for_rejection) {
    counts = core::poisson_by_inversion(own, rates, count);
  } else {
    const Tensor small = flatnonzero(rates < core::least_for_rejection);
    const Tensor large = flatnonzero(rates >= core::least_for_rejection);
    counts = empty({count});
    put(counts, small, core::poisson_by_inversion(own, take(rates, small), small.numel()));
    put(counts, large, core::poisson_by_rejection(own, take(rates, large), large.numel()));
  }
  return reshape(astype(counts, int64), drawn);
}

}  // namespace tenon
