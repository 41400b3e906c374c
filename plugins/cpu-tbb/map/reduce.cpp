#include "map/reduce.hpp"

#include <array>
#include <optional>
#include <tenon/plugin/view.hpp>

#include "map/reducer.hpp"
#include "map/split_loop.hpp"
#include "map/workspace.hpp"

namespace tenon::cpu::map {
namespace {

/// Of several reduced axes, one that is worth a pass of its own, since such a pass may follow the
/// strides. The last is best for dense operands.
std::optional<int> leading_axis(const tenon_map_params& params) {
  constexpr std::int64_t shortest = 32;
  constexpr std::int64_t fewest_elements = 4096;
  constexpr std::int64_t most_partials = 1 << 20;
  std::int64_t elements = 1;
  int last = -1;
  int longest = -1;
  for (int axis = 0; axis < params.rank; ++axis) {
    elements *= params.shape[axis];
    if ((params.axes & plugin::only_axis(axis)) != 0 && params.shape[axis] > 1) {
      last = axis;
      longest = longest < 0 || params.shape[axis] >= params.shape[longest] ? axis : longest;
    }
  }
  if (elements < fewest_elements || count_reduced_axes(params) < 2) {
    return std::nullopt;
  }
  for (const int axis : {last, longest}) {
    if (params.shape[axis] >= shortest && elements / params.shape[axis] <= most_partials) {
      return axis;
    }
  }
  return std::nullopt;
}

void reduce_in_two_passes(Device& device, const tenon_call& call, int first_axis) {
  const tenon_map_params& params = *call.params.map;
  const DType dtype = accumulator_dtype(params);
  std::array<std::int64_t, TENON_MAX_RANK> shape;
  std::array<std::int64_t, TENON_MAX_RANK> strides;
  std::int64_t count = 1;
  for (int axis = params.rank - 1; axis >= 0; --axis) {
    shape[axis] = axis == first_axis ? 1 : params.shape[axis];
    strides[axis] = count;
    count *= shape[axis];
  }
  Workspace memory(device.pool, count * itemsize(dtype));
  const tenon_view partials{.struct_size = sizeof partials,
                            .dtype = static_cast<tenon_dtype>(dtype),
                            .rank = params.rank,
                            .buffer = memory.data(),
                            .shape = shape.data(),
                            .strides = strides.data()};
  const tenon_view* const between = &partials;

  tenon_map_params pass_params = params;
  tenon_call pass = call;
  pass.params.map = &pass_params;
  pass.outputs = &between;
  pass_params.axes = plugin::only_axis(first_axis);
  reduce_in_one_pass(device, pass);

  const tenon_instruction read{TENON_OP_INPUT, static_cast<std::uint16_t>(dtype), {}};
  const std::uint16_t result = 0;
  pass.inputs = &between;
  pass.input_count = 1;
  pass.outputs = call.outputs;
  pass_params.shape = shape.data();
  pass_params.instructions = &read;
  pass_params.instruction_count = 1;
  pass_params.results = &result;
  pass_params.axes = params.axes;
  reduce_in_one_pass(device, pass);
}

}  // namespace

void reduce(Device& device, const tenon_call& call) {
  const tenon_map_params& params = *call.params.map;
  const std::optional<int> axis =
      rounds(params.reduction, accumulator_dtype(params)) ? leading_axis(params) : std::nullopt;
  if (axis) {
    reduce_in_two_passes(device, call, *axis);
  } else {
    reduce_in_one_pass(device, call);
  }
}

}  // namespace tenon::cpu::map
