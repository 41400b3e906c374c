// Random orders and choices.
#include <cmath>
#include <tenon/arrange.hpp>
#include <tenon/distributions.hpp>
#include <tenon/elementwise.hpp>
#include <tenon/reductions.hpp>
#include <tenon/searching.hpp>
#include <tenon/views.hpp>

#include "ops/distributions/parameters.hpp"

namespace tenon {
namespace core {
namespace {

Tensor checked_probabilities(const Composing& call, const Tensor& p, std::int64_t count) {
  if (p.shape() != Shape{count}) {
    fail<ShapeError>("{}: expected {} probabilities, got shape {}", call.op(), count, p.shape());
  }
  const double slack = call.real(p.dtype()) == float64 ? 1.5e-8 : 3.5e-4;
  Tensor wide = asarray(p.detach(), float64);
  if (!(std::abs(sum(wide).item<double>() - 1) <= slack) || any(wide < 0).item<bool>()) {
    fail<ValueError>("{}: expected probabilities that are not negative and add up to 1", call.op());
  }
  return wide;
}

/// Keys this wide all but never tie.
Tensor sorting_keys(Generator& generator, std::int64_t count) {
  return randint(generator, 0, std::uint64_t{1} << 63U, {count});
}

/// At least `wanted` elements from the start of a permutation. Only the least keys need sorting.
Tensor start_of_permutation(Generator& generator, std::int64_t count, std::int64_t wanted) {
  constexpr std::int64_t fewest_keys = 512;
  const Tensor keys = sorting_keys(generator, count);
  const auto mean = static_cast<double>(wanted);
  const double share = (mean + (3 * std::sqrt(mean))) / static_cast<double>(count);
  if (count >= fewest_keys && share < 0.5) {
    const Tensor least = flatnonzero(keys < static_cast<std::int64_t>(share * 0x1p63));
    if (least.numel() >= wanted) {
      return take(least, argsort(take(keys, least)));
    }
  }
  return argsort(keys);
}

}  // namespace
}  // namespace core

using core::Composing;

Tensor permutation(Generator& generator, std::int64_t count) {
  const Composing call("permutation", TENON_SLOT_RANDOM, {});
  return argsort(core::sorting_keys(generator, count));
}

Tensor permutation(Generator& generator, const Tensor& x, std::int64_t axis) {
  const Composing call("permutation", TENON_SLOT_RANDOM, {&x});
  const int place = core::checked_axis(call.op(), axis, x.rank());
  return take(x, permutation(generator, x.size(place)), place);
}

Tensor choice(Generator& generator, std::int64_t count, const Shape& shape,
              const ChoiceOptions& options) {
  const Composing call("choice", TENON_SLOT_RANDOM, {core::given(options.p)});
  const std::int64_t wanted = core::count(core::drawn_shape(call, shape, {}));
  const Tensor p = options.p ? core::checked_probabilities(call, *options.p, count) : Tensor();
  const auto available = p.defined() ? sum(p > 0).item<std::int64_t>() : count;
  if (available < (options.replace ? std::min<std::int64_t>(wanted, 1) : wanted)) {
    core::fail<ValueError>("{}: cannot draw {} from {}{}", call.op(), wanted, available,
                           options.replace ? "" : " without replacement");
  }
  if (wanted == 0) {
    return zeros(shape, int64);
  }
  if (!options.replace) {
    // The order in which exponential clocks with those rates ring.
    const Tensor order = p.defined() ? argsort(exponential(generator, 1.0, Shape{count}) / p)
                                     : core::start_of_permutation(generator, count, wanted);
    return reshape(copy(order[slice(0, wanted)]), shape);
  }
  if (!p.defined()) {
    return randint(generator, 0, count, shape);
  }
  const Tensor totals = cumsum(p);
  return searchsorted(totals / totals[-1], rand(generator, shape), Side::right);
}

}  // namespace tenon
