#include "map/join.hpp"

#include <algorithm>
#include <array>
#include <tenon/plugin/view.hpp>

#include "map/direct.hpp"
#include "map/program.hpp"
#include "map/tiling.hpp"

namespace tenon::cpu::map {
namespace {

/// Copies with tiles and threads.
void copy_by_program(Device& device, const tenon_view& target, const tenon_view& source) {
  const tenon_instruction input{TENON_OP_INPUT, static_cast<std::uint16_t>(source.dtype), {0}};
  const std::uint16_t result = 0;
  const tenon_map_params params{
      sizeof params, source.rank, source.shape, &input, nullptr, &result, 1};
  const std::array views{&source, &target};
  tenon_call call{};
  call.input_count = 1;
  call.output_count = 1;
  call.inputs = views.data();
  call.outputs = views.data() + 1;
  call.params.map = &params;
  run(device, call);
}

}  // namespace

void join(Device& device, const tenon_call& call) {
  const tenon_view& output = *call.outputs[0];
  const int axis = call.params.axis->axis;
  const bool stacks = call.inputs[0]->rank < output.rank;
  const std::int64_t size = itemsize(plugin::dtype(output));
  std::array<std::int64_t, TENON_MAX_RANK> strides;
  for (int from = 0, to = 0; from < output.rank; ++from) {
    if (!stacks || from != axis) {
      strides[to++] = output.strides[from];
    }
  }
  // The threads share out small inputs, and work together on large ones.
  const std::int64_t cost = tenon_view_numel(&output) / call.input_count * 2 * cost_of_access(size);
  const bool are_large = cost > task_cost;
  const std::int64_t grain = are_large ? call.input_count : divide_up(task_cost, cost + 1);
  device.threads.parallel_for(call.input_count, grain, [&](std::int64_t begin, std::int64_t end) {
    std::int64_t start = 0;
    for (std::int64_t k = 0; k < end; ++k) {
      const tenon_view& input = *call.inputs[k];
      if (k >= begin) {
        tenon_view place = output;
        place.byte_offset += start * output.strides[axis] * size;
        place.rank = input.rank;
        place.shape = input.shape;
        place.strides = strides.data();
        if (are_large) {
          copy_by_program(device, place, input);
        } else {
          copy_view(device.map_kernels, place, input);
        }
      }
      start += stacks ? 1 : input.shape[axis];
    }
  });
}

}  // namespace tenon::cpu::map
