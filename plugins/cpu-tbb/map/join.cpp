#include "map/join.hpp"

#include <algorithm>
#include <array>
#include <span>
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

/// So many columns fill the widest transposing kernel.
constexpr std::int64_t band = 16;

/// Whether each of many dense inputs is one column of the output, seen as a matrix.
bool joins_columns(const tenon_call& call) {
  const tenon_view& output = *call.outputs[0];
  const int last = output.rank - 1;
  const std::int64_t rows = tenon_view_numel(&output) / call.input_count;
  const auto is_column = [&](const tenon_view* input) {
    return plugin::is_dense(*input) && tenon_view_numel(input) == rows;
  };
  return call.input_count >= band && call.params.axis->axis == last &&
         output.shape[last] == call.input_count && plugin::is_dense(output) &&
         std::ranges::all_of(std::span(call.inputs, call.input_count), is_column);
}

/// One column alone would touch a cache line for each element. So a band of them is gathered in a
/// buffer, and transposed from there.
void join_columns(Device& device, const tenon_call& call) {
  constexpr std::int64_t buffer_bytes = 16 << 10;
  const tenon_view& output = *call.outputs[0];
  const std::int64_t size = itemsize(plugin::dtype(output));
  const std::int64_t columns = call.input_count;
  const std::int64_t rows = tenon_view_numel(&output) / columns;
  const std::int64_t height = std::min(rows, buffer_bytes / size / std::max(band, 64 / size));
  const std::int64_t width = buffer_bytes / size / height / band * band;
  const std::int64_t across = divide_up(columns, width);
  const auto copy_tile = [&](std::int64_t top, std::int64_t left) {
    alignas(64) std::array<std::byte, buffer_bytes> buffer;
    const std::int64_t tall = std::min(height, rows - top);
    const std::int64_t wide = std::min(width, columns - left);
    for (std::int64_t k = 0; k < wide; ++k) {
      const auto* column = static_cast<const std::byte*>(tenon_view_data(call.inputs[left + k]));
      copy_bytes(&buffer[k * tall * size], column + (top * size), tall * size);
    }
    Transfer transfer;
    transfer.push({tall, {columns, 1}});
    transfer.push({wide, {1, tall}});
    copy(transfer,
         static_cast<std::byte*>(tenon_view_data(&output)) + (((top * columns) + left) * size),
         buffer.data(), size, device.map_kernels.moves(size));
  };
  const std::int64_t grain = divide_up(task_cost, height * width * 4 * cost_of_access(size));
  device.threads.parallel_for(divide_up(rows, height) * across, grain,
                              [&](std::int64_t begin, std::int64_t end) {
                                for (std::int64_t tile = begin; tile < end; ++tile) {
                                  copy_tile(tile / across * height, tile % across * width);
                                }
                              });
}

}  // namespace

void join(Device& device, const tenon_call& call) {
  if (joins_columns(call)) {
    join_columns(device, call);
    return;
  }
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
