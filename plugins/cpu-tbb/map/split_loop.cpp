#include "map/split_loop.hpp"

#include <algorithm>
#include <bit>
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
    // Along a broadcast axis nothing is contiguous, so that does best outside.
    return std::pair(distance == 0 ? INT64_MAX - 1 : distance, -axis);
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

int count_reduced_axes(const tenon_map_params& params) {
  int count = 0;
  for (int axis = 0; axis < params.rank; ++axis) {
    count += (params.axes & plugin::only_axis(axis)) != 0 && params.shape[axis] > 1 ? 1 : 0;
  }
  return count;
}

SplitLoop::SplitLoop(const tenon_call& call, Freedom freedom)
    : loop_(first_input_track + call.input_count),
      freedom_(freedom),
      inner_kept_(count_inner_kept(call, freedom)) {
  const std::uint32_t outer_axes = by_rows() ? ~call.params.map->axes : call.params.map->axes;
  push_axes(loop_, call, outer_axes);
  outer_rank_ = loop_.rank();
  push_axes(loop_, call, ~outer_axes);
  if (freedom == Freedom::any_order && call.input_count > 0) {
    std::ranges::sort(loop_.begin() + reduced().first, loop_.begin() + reduced().last,
                      std::greater{}, [](const Loop::Axis& axis) {
                        const std::int64_t stride = axis.strides[first_input_track];
                        return stride == 0 ? INT64_MAX : std::abs(stride);
                      });
  }
}

std::int64_t SplitLoop::span(AxisRange axes) const {
  std::int64_t product = 1;
  for (int axis = axes.first; axis < axes.last; ++axis) {
    product *= loop_[axis].size;
  }
  return product;
}

/// Columns from outside the reduced axes scatter a dense operand, so only such tiles take them.
bool SplitLoop::has_small_matrices() const {
  constexpr std::int64_t small = 256;
  return span(columns()) * span(reduced()) < small;
}

bool SplitLoop::cover_reduced(Tiling& tiling, std::int64_t budget) const {
  const auto room =
      static_cast<std::uint64_t>(std::max<std::int64_t>(budget / tiling.tile_size(), 1));
  if (freedom_ != Freedom::subtrees || span(reduced()) <= static_cast<std::int64_t>(room)) {
    return tiling.cover(reduced().first, reduced().last, budget);
  }
  tiling.join(reduced().first, static_cast<std::int64_t>(std::bit_floor(room)));
  return false;
}

Tiling SplitLoop::cut(std::int64_t budget) const {
  Tiling tiling(loop_);
  if (by_rows()) {
    if (cover_reduced(tiling, budget)) {
      tiling.cover(kept().first, kept().last, budget);
    }
  } else if (tiling.cover((has_small_matrices() ? kept() : columns()).first, loop_.rank(),
                          budget)) {
    cover_reduced(tiling, budget);
  }
  return tiling;
}

std::optional<Tiling> SplitLoop::bands(std::int64_t budget, int track) const {
  constexpr std::int64_t fewest_rows = 8;
  if (by_rows() || outer_rank_ != 1 || has_small_matrices()) {
    return std::nullopt;
  }
  Tiling tiling(loop_);
  tiling.cover(columns().first, columns().last, budget);
  if (tiling.layout(track) != Layout::packed) {
    return std::nullopt;
  }
  cover_reduced(tiling, std::max(budget, fewest_rows * tiling.tile_size()));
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
