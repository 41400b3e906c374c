#include <algorithm>
#include <tenon/arrange.hpp>
#include <tenon/creation.hpp>
#include <tenon/elementwise.hpp>
#include <tenon/manipulation.hpp>
#include <tenon/views.hpp>

#include "ops/assign.hpp"
#include "ops/checks.hpp"
#include "ops/index/positions.hpp"
#include "ops/steps.hpp"
#include "support/errors.hpp"

namespace tenon {
namespace core {
namespace {

std::int64_t padded_length(std::int64_t length, const Padding& width, PadMode mode) {
  if (width.before < 0 || width.after < 0) {
    fail<ValueError>("pad: expected widths that are not negative, got ({}, {})", width.before,
                     width.after);
  }
  if (length == 0 && mode != PadMode::constant && (width.before != 0 || width.after != 0)) {
    fail<ValueError>("pad: an empty axis can only be padded with a constant");
  }
  if (__builtin_add_overflow(length, width.before, &length) ||
      __builtin_add_overflow(length, width.after, &length)) {
    fail<ShapeError>("pad: the length overflows 64 bits");
  }
  return length;
}

/// What lies at `width` positions from `start` if `inner` is continued beyond its ends.
Tensor continuation(const Request& request, const Tensor& inner, int axis, std::int64_t start,
                    std::int64_t width, PadMode mode) {
  const std::int64_t length = inner.shape()[axis];
  const bool is_before = start < 0;
  if (mode == PadMode::edge || length == 1) {
    return stretch_of(inner, axis, is_before ? 0 : length - 1, 1);
  }
  // A reflection does not repeat the edge.
  const std::int64_t gap = mode == PadMode::reflect ? 1 : 0;
  const bool wraps = mode == PadMode::wrap;
  if (width <= length - gap) {
    const Tensor part =
        stretch_of(inner, axis, is_before != wraps ? gap : length - gap - width, width);
    return wraps ? part : flip(part, axis);
  }
  const std::int64_t period = wraps ? length : 2 * (length - gap);
  const Tensor phase = (positions(request, {width}) + start) % period;
  return take(inner, wraps ? phase : minimum(phase, (period - 1 + gap) - phase), axis);
}

/// Fills both ends of an axis of `region` from what is between them.
void fill_margins(const Request& request, const Tensor& region, int axis, const Padding& width,
                  PadMode mode) {
  const std::int64_t length = region.shape()[axis] - width.before - width.after;
  const auto fill = [&](std::int64_t start, std::int64_t size, const Scalar& value) {
    if (size == 0) {
      return;
    }
    const Tensor margin = stretch_of(region, axis, width.before + start, size);
    if (mode == PadMode::constant) {
      assign("pad", margin, value);
      return;
    }
    const Tensor inner = stretch_of(region, axis, width.before, length);
    assign("pad", margin, continuation(request, inner, axis, start, size, mode));
  };
  fill(-width.before, width.before, width.value_before);
  fill(length, width.after, width.value_after);
}

}  // namespace
}  // namespace core

Tensor pad(const Tensor& x, const std::vector<Padding>& widths, PadMode mode) {
  const core::Request request = core::make_request("pad", TENON_SLOT_COPY, {&x});
  const core::Composite parts(request);
  if (widths.size() != 1 && std::ssize(widths) != x.rank()) {
    core::fail<ValueError>("pad: expected one pair of widths, or one for each axis of {}, got {}",
                           x.shape(), widths.size());
  }
  const auto width_of = [&](int axis) -> const Padding& { return widths[axis % widths.size()]; };
  Shape shape = x.shape();
  for (int axis = 0; axis < x.rank(); ++axis) {
    shape[axis] = core::padded_length(shape[axis], width_of(axis), mode);
  }
  Tensor result = empty(shape, x.dtype());
  // The whole of the first `whole` axes, and x's part of the others.
  const auto region = [&](int whole) {
    core::View view = core::data(result);
    for (int axis = whole; axis < x.rank(); ++axis) {
      view = core::narrowed(std::move(view), axis, width_of(axis).before, x.shape()[axis]);
    }
    return core::view_of(result, std::move(view));
  };
  region(0).assign(x);
  for (int axis = 0; axis < x.rank(); ++axis) {
    core::fill_margins(request, region(axis + 1), axis, width_of(axis), mode);
  }
  return result;
}

}  // namespace tenon
