#include "map/split_loop.hpp"

#include <algorithm>
#include <cstdlib>
#include <tenon/plugin/view.hpp>

namespace tenon::cpu::map {
namespace {

int count_inner_kept(const tenon_call& call, Freedom freedom) {
  const tenon_map_params& params = *call.params.map;
  const auto is_reduced = [&](int axis) { return (params.axes & plugin::only_axis(axis)) != 0; };
  // The lesser for the axis that lies further inside: by the strides if free, then by position.
  const auto depth = [&](int axis) {
    std::int64_t distance = 0;
    for (int input = 0; freedom != Freedom::none && input < call.input_count; ++input) {
      distance += std::abs(call.inputs[input]->strides[axis]);
    }
    return std::pair(distance, -axis);
  };
  std::pair<std::int64_t, int> innermost_reduced{INT64_MAX, 0};
  for (int axis = 0; axis < params.rank; ++axis) {
    if (params.shape[axis] > 1 && is_reduced(axis)) {
      innermost_reduced = std::min(innermost_reduced, depth(axis));
    }
  }
  int count = 0;
  for (int axis = 0; axis < params.rank; ++axis) {
    if (params.shape[axis] > 1 && !is_reduced(axis)) {
      count = depth(axis) < innermost_reduced ? count + 1 : 0;
    }
  }
  return count;
}

}  // namespace

SplitLoop::SplitLoop(const tenon_call& call, Freedom freedom)
    : loop_(first_input_track + call.input_count), inner_kept_(count_inner_kept(call, freedom)) {
  const std::uint32_t outer_axes = by_rows() ? ~call.params.map->axes : call.params.map->axes;
  push_axes(loop_, call, outer_axes);
  outer_rank_ = loop_.rank();
  push_axes(loop_, call, ~outer_axes);
  if (freedom == Freedom::any_order && call.input_count > 0) {
    std::ranges::sort(
        loop_.begin() + reduced().first, loop_.begin() + reduced().last, std::greater{},
        [](const Loop::Axis& axis) { return std::abs(axis.strides[first_input_track]); });
  }
}

std::int64_t SplitLoop::span(AxisRange axes) const {
  std::int64_t product = 1;
  for (int axis = axes.first; axis < axes.last; ++axis) {
    product *= loop_[axis].size;
  }
  return product;
}

Tiling SplitLoop::cut(std::int64_t budget) const {
  Tiling tiling(loop_);
  // Columns from outside the reduced axes scatter a dense operand, so only a small tile takes them.
  constexpr std::int64_t small_tile = 256;
  const AxisRange columns{loop_.rank() - inner_kept_, loop_.rank()};
  if (by_rows() || span(columns) * span(reduced()) < small_tile) {
    tiling.cover(0, loop_.rank(), budget);
  } else if (tiling.cover(columns.first, columns.last, budget)) {
    tiling.cover(reduced().first, reduced().last, budget);
  }
  return tiling;
}

std::optional<Tiling> SplitLoop::panels(const Tiling& tiling, std::int64_t itemsize) const {
  constexpr std::int64_t run_bytes = 128;
  constexpr std::int64_t max_bytes = 2 << 20;
  const std::optional<int> across = transposed_axis(loop_);
  if (!across || tiling.count(*across, *across + 1) == 1) {
    return std::nullopt;
  }
  // By columns, tiles come strip by strip, so the kept axes stay as they are.
  const int end = by_rows() ? loop_.rank() : outer_rank_;
  if (*across >= end || tiling.count(0, *across) != span({0, *across})) {
    return std::nullopt;
  }
  Tiling joined = tiling;
  joined.join(*across, run_bytes / itemsize);
  for (int axis = *across + 1; axis < end; ++axis) {
    joined.join(axis, loop_[axis].size);
  }
  return joined.tile_size() <= max_bytes / itemsize ? std::optional(joined) : std::nullopt;
}

}  // namespace tenon::cpu::map
