// repeat, tile, resize and roll.
#include <algorithm>
#include <numeric>
#include <tenon/arrange.hpp>
#include <tenon/creation.hpp>
#include <tenon/manipulation.hpp>
#include <tenon/reductions.hpp>
#include <tenon/views.hpp>

#include "ops/checks.hpp"
#include "ops/index/at_hand.hpp"
#include "ops/index/positions.hpp"
#include "ops/shortcuts.hpp"
#include "support/errors.hpp"

namespace tenon {
namespace core {
namespace {

std::int64_t repeated_length(std::string_view op, std::int64_t length, std::int64_t count) {
  if (count < 0) {
    fail<ValueError>("{}: expected counts that are not negative, got {}", op, count);
  }
  if (__builtin_mul_overflow(length, count, &length)) {
    fail<ShapeError>("{}: {} times the length overflows 64 bits", op, count);
  }
  return length;
}

/// A copy of x in which each axis has `outer` times all of it, and `inner` times each slice.
Tensor with_repeats(std::string_view op, const Tensor& x, const Shape& outer, const Shape& inner) {
  Shape shape = x.shape();
  View spread{data(x).storage, x.dtype(), {}, {}, data(x).offset};
  // Axes of length 1 are left out, so that the rank stays within bounds.
  const auto add_axis = [&](std::int64_t length, std::int64_t stride) {
    if (length != 1) {
      spread.shape.push_back(length);
      spread.strides.push_back(stride);
    }
  };
  for (int axis = 0; axis < x.rank(); ++axis) {
    shape[axis] = repeated_length(op, repeated_length(op, shape[axis], outer[axis]), inner[axis]);
    add_axis(outer[axis], 0);
    add_axis(x.shape()[axis], x.strides()[axis]);
    add_axis(inner[axis], 0);
  }
  if (checked_bytes(op, shape, x.dtype()) == 0) {
    spread.shape = spread.strides = {0};
  }
  checked_bytes(op, spread.shape, x.dtype());
  return reshape(copy(view_of(x, std::move(spread))), shape);
}

/// Each slice as often as its count says. Holds nothing if the backend has no kernel for that.
Tensor repeated_by_kernel(const Request& request, const Tensor& x, const Tensor& counts, int axis) {
  if (!may_have_shortcut(request, TENON_SLOT_REPEAT, x)) {
    return {};
  }
  const std::span<const std::int64_t> seen = at_hand<std::int64_t>(counts);
  const std::int64_t total =
      seen.empty() ? sum(counts).item<std::int64_t>() : std::reduce(seen.begin(), seen.end());
  if (x.rank() == 1 && !is_recorded(request)) {
    return by_shortcut(request, {TENON_SLOT_REPEAT, x.dtype(), {&data(counts), &data(x)}}, total,
                       x.dtype());
  }
  const Tensor slices =
      by_shortcut(request, {TENON_SLOT_REPEAT, int64, {&data(counts)}}, total, int64);
  return slices.defined() ? take(x, slices, axis) : slices;
}

/// Copies the blocks into which the shifts, from `axis` on, cut the source.
void copy_rolled(const Tensor& source, const Tensor& target, const Shape& shifts, int axis) {
  while (axis < source.rank() && shifts[axis] == 0) {
    ++axis;
  }
  if (axis == source.rank()) {
    target.assign(source);
    return;
  }
  const std::int64_t shift = shifts[axis];
  const std::int64_t rest = source.shape()[axis] - shift;
  copy_rolled(stretch_of(source, axis, rest, shift), stretch_of(target, axis, 0, shift), shifts,
              axis + 1);
  copy_rolled(stretch_of(source, axis, 0, rest), stretch_of(target, axis, shift, rest), shifts,
              axis + 1);
}

}  // namespace
}  // namespace core

using core::Composite;
using core::make_request;
using core::Request;

Tensor repeat(const Tensor& x, std::int64_t count, std::optional<std::int64_t> axis) {
  const Request request = make_request("repeat", TENON_SLOT_COPY, {&x});
  const Composite parts(request);
  const Tensor source = axis ? x : core::as_vector(x);
  const Shape once = Shape::filled(source.rank(), 1);
  Shape inner = once;
  inner[core::checked_axis("repeat", axis.value_or(0), source.rank())] = count;
  return core::with_repeats("repeat", source, once, inner);
}

Tensor repeat(const Tensor& x, const Tensor& counts, std::optional<std::int64_t> axis) {
  const Request request = make_request("repeat", TENON_SLOT_GATHER, {&x, &counts});
  const Composite parts(request);
  const Tensor wide =
      counts.dtype() == boolean ? astype(counts, int64) : core::wide_integers("repeat", counts);
  if (counts.rank() <= 1 && counts.numel() == 1) {
    return repeat(x, wide.item<std::int64_t>(), axis);
  }
  const Tensor source = axis ? x : core::as_vector(x);
  const int along = core::checked_axis("repeat", axis.value_or(0), source.rank());
  const std::int64_t length = source.shape()[along];
  if (counts.shape() != Shape{length}) {
    core::fail<ShapeError>("repeat: expected one count or {}, got shape {}", length,
                           counts.shape());
  }
  if (length == 0) {
    return copy(source);
  }
  const auto [least, greatest] = core::least_and_greatest(wide);
  core::repeated_length("repeat", length + 1, least < 0 ? least : greatest);
  if (Tensor quick = core::repeated_by_kernel(request, source, wide, along); quick.defined()) {
    return quick;
  }
  // An element of the result comes from the slice whose number is that of the runs before it.
  const Tensor ends = cumsum(wide);
  const auto total = core::stretch_of(ends, 0, length - 1, 1).item<std::int64_t>();
  const Tensor runs_ending = zeros({total + 1}, int64);
  core::put_unchecked(request, runs_ending, ends, ones({}, int64), true);
  return take(source, cumsum(core::stretch_of(runs_ending, 0, 0, total)), along);
}

Tensor tile(const Tensor& x, const Shape& counts) {
  const Request request = make_request("tile", TENON_SLOT_COPY, {&x});
  const Composite parts(request);
  const std::size_t rank = std::max(x.shape().size(), counts.size());
  const auto widened = [&](const Shape& list) {
    return core::joined(Shape::filled(rank - list.size(), 1), list);
  };
  return core::with_repeats("tile", reshape(x, widened(x.shape())), widened(counts), widened({}));
}

Tensor resize(const Tensor& x, const Shape& shape) {
  const Request request = make_request("resize", TENON_SLOT_COPY, {&x});
  const Composite parts(request);
  const std::int64_t wanted = core::checked_bytes("resize", shape, uint8);
  if (wanted == 0 || x.numel() == 0) {
    return zeros(shape, x.dtype());
  }
  const Tensor repeated = tile(reshape(x, {-1}), {((wanted - 1) / x.numel()) + 1});
  return reshape(core::stretch_of(repeated, 0, 0, wanted), shape);
}

Tensor roll(const Tensor& x, const Shape& shifts, const Axes& axes) {
  const Request request = make_request("roll", TENON_SLOT_COPY, {&x});
  const Composite parts(request);
  if (!axes.list()) {
    return reshape(roll(reshape(x, {-1}), shifts, 0), x.shape());
  }
  const Shape& along = *axes.list();
  if (shifts.size() != along.size() && shifts.size() != 1 && along.size() != 1) {
    core::fail<ValueError>("roll: expected one shift, or one for each of {}, got {}", along,
                           shifts);
  }
  Shape totals = Shape::filled(x.rank(), 0);
  for (std::size_t k = 0; k < (along.size() == 1 ? shifts.size() : along.size()); ++k) {
    const int axis = core::checked_axis("roll", along[k % along.size()], x.rank());
    const std::int64_t length = std::max<std::int64_t>(x.shape()[axis], 1);
    totals[axis] = (totals[axis] + (shifts[k % shifts.size()] % length) + length) % length;
  }
  Tensor result = empty_like(x);
  if (x.numel() != 0) {
    core::copy_rolled(x, result, totals, 0);
  }
  return result;
}

}  // namespace tenon
