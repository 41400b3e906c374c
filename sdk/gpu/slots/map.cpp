#include <algorithm>
#include <tenon/plugin/view.hpp>

#include "gpu/cost.hpp"
#include "gpu/slots/program.hpp"
#include "gpu/slots/slots.hpp"

namespace tenon::gpu {
namespace {

/// A thread takes more than one element only where that leaves this many groups.
constexpr std::int64_t enough_groups = 2048;
constexpr std::int64_t most_rounds = 16;
/// Lanes multiply the code, and a long computation is not held up by its loads.
constexpr std::size_t longest_code_in_lanes = 256;
/// A smaller tensor stays in a cache, in whatever order it is read.
constexpr std::int64_t fewest_in_tiles = 1 << 16;
constexpr std::int64_t shortest_side = 8;

/// How many neighbouring elements a thread loads at once: 1 unless all operands are contiguous.
int lanes_for(const Device& device, const Program& program, const tenon_view& y) {
  const Limits& limits = device.limits();
  const auto is_contiguous = [&](const tenon_view& view) {
    return plugin::is_dense(view) && device.misalignment(view, limits.vector_bytes) == 0;
  };
  if (limits.vector_bytes == 0 || !is_contiguous(y) ||
      !std::ranges::all_of(program.inputs, is_contiguous)) {
    return 1;
  }
  std::int64_t narrowest = itemsize(plugin::dtype(y));
  std::int64_t total = narrowest;
  for (const tenon_view& input : program.inputs) {
    narrowest = std::min(narrowest, itemsize(plugin::dtype(input)));
    total += itemsize(plugin::dtype(input));
  }
  std::int64_t lanes = limits.vector_bytes / narrowest;
  // All of it waits in registers.
  while (lanes > 1 &&
         (lanes * total > 256 || lanes * program.code.size() > longest_code_in_lanes)) {
    lanes /= 2;
  }
  return static_cast<int>(lanes);
}

/// The axis along which an operand's elements are nearest in memory; -1 if it has only one.
int nearest_axis(const Axes& axes, int operand) {
  int nearest = -1;
  for (int axis = 0; axis < axes.rank(); ++axis) {
    const std::int64_t step = std::abs(axes[axis].strides[operand]);
    if (step != 0 && (nearest < 0 || step <= std::abs(axes[nearest].strides[operand]))) {
      nearest = axis;
    }
  }
  return nearest;
}

/// An axis other than the last that some inputs run along, as a transposed one does.
struct Crossing {
  int axis = -1;
  int inputs_along_it = 0;
  int inputs_along_last = 0;
};

Crossing find_crossing(const Axes& axes, int input_count) {
  const int last = axes.rank() - 1;
  Crossing crossing;
  for (int input = 1; input <= input_count && axes[last].size >= shortest_side; ++input) {
    // One that is broadcast along the last axis is read well in either order.
    if (axes[last].strides[input] == 0) {
      continue;
    }
    const int axis = nearest_axis(axes, input);
    if (axis == last) {
      ++crossing.inputs_along_last;
    } else if (crossing.axis < 0 ? axes[axis].size >= shortest_side : axis == crossing.axis) {
      crossing.axis = axis;
      ++crossing.inputs_along_it;
    }
  }
  return crossing;
}

void run_in_tiles(Device& device, const Program& program, const tenon_view& y, Axes axes,
                  const Crossing& crossing) {
  std::rotate(axes.begin() + crossing.axis, axes.begin() + crossing.axis + 1, axes.end() - 1);
  const std::int64_t rows = axes[axes.rank() - 2].size;
  const std::int64_t columns = axes[axes.rank() - 1].size;
  const Element& seen = program.seen_as(program.dtype());
  const std::int64_t side = seen.bytes == 16 ? 16 : 32;
  const std::int64_t tiles = divide_up(rows, side) * divide_up(columns, side);
  const std::int64_t count = tenon_view_numel(&y);

  Launch launch(device, {"map_tiles.glsl"});
  launch.constant("SIDE", side).shared("tile", seen, side * (side + 1));
  launch.index("row_count", rows).index("column_count", columns);
  launch.index("tiles_across", divide_up(columns, side)).index("tile_count", tiles);
  launch.word("reads_down", crossing.inputs_along_it > crossing.inputs_along_last);
  launch.writes("y", y, {&seen}).axes("locate", axes);
  program.add_to(launch);
  launch.run(count / (rows * columns) * tiles,
             static_cast<double>(count) * (program.cost() + cost::access(program.dtype())));
}

}  // namespace

void run_map(Device& device, Program program, const tenon_view& y) {
  const DType dtype = plugin::dtype(y);
  program.moves_bits = program.code.size() == 1 && program.inputs.size() == 1;
  Axes axes = program.axes(~0U, {y.strides, program.shape.size()});
  order_by_stride(axes, 0);
  axes.coalesce();
  if (tenon_view_numel(&y) >= fewest_in_tiles) {
    const Crossing crossing = find_crossing(axes, static_cast<int>(program.inputs.size()));
    if (crossing.axis >= 0) {
      run_in_tiles(device, program, y, axes, crossing);
      return;
    }
  }

  const int lanes = lanes_for(device, program, y);
  const std::int64_t count = tenon_view_numel(&y);
  const std::int64_t each = std::int64_t{device.limits().group_size} * lanes;
  const std::int64_t rounds = std::clamp<std::int64_t>(
      count / each / enough_groups, 1, std::min(most_rounds, program.most_rounds(device.limits())));

  Launch launch(device, {lanes > 1 ? "map_lanes.glsl" : "map.glsl"});
  launch.constant("LANES", lanes).index("count", count).word("rounds", rounds);
  launch.writes("y", y, {&program.seen_as(dtype), lanes});
  if (lanes > 1) {
    launch.constant("PLACES", axes.operand_count());
  } else {
    launch.axes("locate", axes);
  }
  program.add_to(launch, lanes);
  launch.run(divide_up(count, each * rounds),
             static_cast<double>(count) * (program.cost() + cost::access(dtype)));
}

void map(Device& device, const tenon_call& call) {
  const tenon_map_params& params = *call.params.map;
  if (params.reduction == TENON_REDUCE_NONE) {
    run_map(device, Program(call), *call.outputs[0]);
  } else {
    run_reduction(device, Program(call), params.reduction, params.axes, *call.outputs[0]);
  }
}

}  // namespace tenon::gpu
