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

/// Which of the picks, all below `count`, are the last of their value.
Tensor is_last_of_its_value(const Tensor& picks, std::int64_t count) {
  if (count / 64 <= picks.numel()) {
    const Tensor turns = arange(picks.numel());
    const Tensor last_turn = empty({count}, int64);
    put(last_turn, picks, turns);
    return take(last_turn, picks) == turns;
  }
  const Tensor order = argsort(picks);
  const Tensor sorted = take(picks, order);
  Tensor is_last = ones(picks.shape(), boolean);
  put(is_last, order[slice({}, -1)], sorted[slice({}, -1)] != sorted[slice(1, {})]);
  return is_last;
}

/// At least `wanted` elements from the start of a random order. For a small share, they are
/// independent picks without their repeats, which favours no value and no order.
Tensor start_of_permutation(Generator& generator, std::int64_t count, std::int64_t wanted) {
  constexpr std::int64_t fewest_keys = 512;
  const double share = static_cast<double>(wanted) / static_cast<double>(count);
  if (count < fewest_keys || share > 0.5) {
    return argsort(sorting_keys(generator, count));
  }
  // More than the repeats to expect.
  const auto spare = static_cast<std::int64_t>(static_cast<double>(wanted) * share) + 4;
  while (true) {
    const Tensor picks = randint(generator, 0, count, {wanted + spare});
    Tensor distinct = picks[is_last_of_its_value(picks, count)];
    if (distinct.numel() >= wanted) {
      return distinct;
    }
  }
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
