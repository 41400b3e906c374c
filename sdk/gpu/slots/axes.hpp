// Axes from the strides of whole views.
#pragma once

#include <initializer_list>
#include <span>
#include <tenon/plugin/view.hpp>

#include "gpu/launch.hpp"
#include "gpu/scratch.hpp"

namespace tenon::gpu {

/// The axes of `shape` that are in `which`, as bits, with an operand for each list of strides.
inline Axes axes_of(std::span<const std::int64_t> shape,
                    std::initializer_list<const std::int64_t*> strides, std::uint32_t which = ~0U) {
  Axes axes(static_cast<int>(strides.size()));
  for (int axis = 0; axis < std::ssize(shape); ++axis) {
    Axes::Axis next{shape[axis], {}};
    std::ranges::transform(strides, next.strides.begin(),
                           [&](const std::int64_t* list) { return list[axis]; });
    if ((which & plugin::only_axis(axis)) != 0) {
      axes.push(next);
    }
  }
  return axes;
}

/// The axes before the last two.
inline std::uint32_t batch_axes(const tenon_view& view) {
  return plugin::leading_axes(view.rank - 2);
}

/// Strides that lead to the start of each line along `axis`.
inline Sizes line_strides(const tenon_view& view, int axis) {
  Sizes strides(view.strides, view.strides + view.rank);
  strides[axis] = 0;
  return strides;
}

/// Strides that count the position along `axis`.
inline Sizes counting_strides(const tenon_view& view, int axis) {
  Sizes strides(view.rank, 0);
  strides[axis] = 1;
  return strides;
}

/// The smallest step in memory along a set of axes; the largest number if there is none.
inline std::int64_t smallest_step(const tenon_view& view, std::uint32_t axes) {
  std::int64_t step = std::numeric_limits<std::int64_t>::max();
  for (int axis = 0; axis < view.rank; ++axis) {
    if ((axes & plugin::only_axis(axis)) != 0 && view.shape[axis] > 1 && view.strides[axis] != 0) {
      step = std::min(step, std::abs(view.strides[axis]));
    }
  }
  return step;
}

/// Whether neighbours in memory are neighbours along one of `axes`.
inline bool runs_along(const tenon_view& view, std::uint32_t axes) {
  return smallest_step(view, axes) <= smallest_step(view, ~axes);
}

}  // namespace tenon::gpu
