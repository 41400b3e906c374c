#include "map/tiling.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <tenon/plugin/view.hpp>

namespace tenon::cpu::map {

void push_axes(Loop& loop, const tenon_call& call, std::uint32_t axes) {
  const tenon_map_params& params = *call.params.map;
  const std::uint32_t reduced = params.reduction != TENON_REDUCE_NONE ? params.axes : 0;
  const bool has_index =
      std::any_of(params.instructions, params.instructions + params.instruction_count,
                  [](const tenon_instruction& step) { return step.op == TENON_OP_INDEX; });
  for (int axis = 0; axis < params.rank; ++axis) {
    if ((axes & plugin::only_axis(axis)) == 0) {
      continue;
    }
    const auto span_inside = [&](std::uint32_t among) {
      std::int64_t span = 1;
      for (int inner = axis + 1; inner < params.rank; ++inner) {
        span *= (among & plugin::only_axis(inner)) != 0 ? params.shape[inner] : 1;
      }
      return span;
    };
    Loop::Axis entry{params.shape[axis], {}};
    if ((reduced & plugin::only_axis(axis)) != 0) {
      entry.strides[reduced_track] = span_inside(reduced);
    } else {
      entry.strides[output_track] = call.outputs[0]->strides[axis];
    }
    entry.strides[index_track] = has_index ? span_inside(~0U) : 0;
    for (int input = 0; input < call.input_count; ++input) {
      entry.strides[first_input_track + input] = call.inputs[input]->strides[axis];
    }
    loop.push(entry);
  }
}

std::optional<int> transposed_axis(const Loop& loop) {
  const int last = loop.rank() - 1;
  for (int track = first_input_track; track < loop.operand_count() && last > 0; ++track) {
    const auto distance = [&](int axis) { return std::abs(loop[axis].strides[track]); };
    int nearest = last;
    for (int axis = 0; axis < last; ++axis) {
      nearest = distance(axis) != 0 && distance(axis) < distance(nearest) ? axis : nearest;
    }
    if (nearest != last) {
      return nearest;
    }
  }
  return std::nullopt;
}

Tiling::Tiling(const Loop& loop, std::int64_t unit) : loop_(loop), unit_(unit) {
  for (int axis = 0; axis < loop.rank(); ++axis) {
    extents_[axis] = 1;
    counts_[axis] = loop[axis].size;
  }
}

bool Tiling::grow(int axis, std::int64_t budget) {
  const std::int64_t size = loop_[axis].size;
  const std::int64_t others = tile_size_ / extents_[axis];
  const std::int64_t room = std::max<std::int64_t>(budget / others, 1);
  std::int64_t extent = size;
  if (size > room) {
    // Even pieces, and where there is room whole units, which leave no tail.
    const std::int64_t unit =
        room >= chunk ? std::min<std::int64_t>(unit_, std::bit_floor<std::uint64_t>(room)) : 1;
    const std::int64_t units = divide_up(size, unit);
    extent = divide_up(units, divide_up(units, room / unit)) * unit;
  }
  set_extent(axis, extent);
  return extent == size;
}

void Tiling::join(int axis, std::int64_t extent) {
  set_extent(axis, std::min(divide_up(extent, extents_[axis]) * extents_[axis], loop_[axis].size));
}

void Tiling::set_extent(int axis, std::int64_t extent) {
  tile_size_ = tile_size_ / extents_[axis] * extent;
  extents_[axis] = extent;
  counts_[axis] = divide_up(loop_[axis].size, extent);
}

bool Tiling::cover(int first, int last, std::int64_t budget) {
  for (int axis = last - 1; axis >= first; --axis) {
    if (!grow(axis, budget)) {
      return false;
    }
  }
  return true;
}

std::int64_t Tiling::count(int first, int last) const {
  std::int64_t product = 1;
  for (int axis = first; axis < last; ++axis) {
    product *= counts_[axis];
  }
  return product;
}

Tile Tiling::tile(std::int64_t number) const {
  Tile tile;
  std::fill_n(tile.offsets.begin(), loop_.operand_count(), 0);
  tile.size = 1;
  tile.clipped = 0;
  for (int axis = loop_.rank() - 1; axis >= 0; --axis) {
    const std::int64_t outer = number < counts_[axis] ? 0 : number / counts_[axis];
    const std::int64_t start = (number - (outer * counts_[axis])) * extents_[axis];
    number = outer;
    loop_.advance(tile.offsets, axis, start);
    tile.starts[axis] = start;
    tile.extents[axis] = std::min(extents_[axis], loop_[axis].size - start);
    tile.size *= tile.extents[axis];
    tile.clipped |= tile.extents[axis] < extents_[axis] ? plugin::only_axis(axis) : 0;
  }
  return tile;
}

std::int64_t Tiling::number_around(const Tile& part) const {
  std::int64_t number = 0;
  for (int axis = 0; axis < loop_.rank(); ++axis) {
    number = (number * counts_[axis]) + (part.starts[axis] / extents_[axis]);
  }
  return number;
}

std::int64_t Tiling::position_in(const Tile& whole, const Tile& part) const {
  std::int64_t position = 0;
  for (int axis = 0; axis < loop_.rank(); ++axis) {
    position = (position * whole.extents[axis]) + part.starts[axis] - whole.starts[axis];
  }
  return position;
}

Layout Tiling::layout(int track) const {
  bool packed = true;
  bool uniform = true;
  bool inner_axes_whole = true;
  std::int64_t packed_stride = 1;
  for (int axis = loop_.rank() - 1; axis >= 0; --axis) {
    if (extents_[axis] > 1) {
      const std::int64_t stride = loop_[axis].strides[track];
      packed = packed && inner_axes_whole && stride == packed_stride;
      uniform = uniform && stride == 0;
      inner_axes_whole = inner_axes_whole && counts_[axis] == 1;
      packed_stride *= extents_[axis];
    }
  }
  if (packed) {
    return Layout::packed;
  }
  return uniform ? Layout::uniform : Layout::scattered;
}

Transfer Tiling::transfer(const Tile& tile, int target_track, int source_track) const {
  Transfer transfer;
  std::int64_t packed_stride = tile.size;
  for (int axis = 0; axis < loop_.rank(); ++axis) {
    if (tile.extents[axis] > 1) {
      packed_stride /= tile.extents[axis];
      const auto stride = [&](int track) {
        return track == packed_track ? packed_stride : loop_[axis].strides[track];
      };
      transfer.push({tile.extents[axis], {stride(target_track), stride(source_track)}});
    }
  }
  return transfer;
}

}  // namespace tenon::cpu::map
