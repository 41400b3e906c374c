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

}  // namespace

void run_map(Device& device, Program program, const tenon_view& y) {
  const DType dtype = plugin::dtype(y);
  program.moves_bits = program.code.size() == 1 && program.inputs.size() == 1;
  Axes axes = program.axes(~0U, {y.strides, program.shape.size()});
  order_by_stride(axes, 0);

  const int lanes = lanes_for(device, program, y);
  const std::int64_t count = tenon_view_numel(&y);
  const std::int64_t each = std::int64_t{device.limits().group_size} * lanes;
  const std::int64_t rounds = std::clamp<std::int64_t>(
      count / each / enough_groups, 1, std::min(most_rounds, program.most_rounds()));

  Launch launch(device, {lanes > 1 ? "map_lanes.glsl" : "map.glsl"});
  launch.constant("LANES", lanes).index("count", count).word("rounds", rounds);
  launch.writes("y", y, {program.moves_bits ? &raw(itemsize(dtype)) : nullptr, lanes});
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
