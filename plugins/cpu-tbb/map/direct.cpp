#include "map/direct.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <tenon/plugin/view.hpp>

#include "map/program.hpp"

namespace tenon::cpu::map {
namespace {

/// An operand that is not dense is packed into a buffer of this size.
constexpr std::int64_t buffer_bytes = 8 << 10;
using Buffer = std::array<std::byte, buffer_bytes>;

constexpr std::array<std::int64_t, TENON_MAX_RANK> no_strides{};

bool is_uniform(const tenon_view& view) {
  return std::all_of(view.strides, view.strides + view.rank,
                     [](std::int64_t stride) { return stride == 0; });
}

/// Null strides stand for those of a dense view.
void move(Kernels& kernels, const tenon_view& like, void* target,
          const std::int64_t* target_strides, const void* source,
          const std::int64_t* source_strides) {
  Transfer transfer;
  std::int64_t packed = 1;
  for (int axis = like.rank - 1; axis >= 0; --axis) {
    transfer.push({like.shape[axis],
                   {target_strides != nullptr ? target_strides[axis] : packed,
                    source_strides != nullptr ? source_strides[axis] : packed}});
    packed *= like.shape[axis];
  }
  std::ranges::reverse(transfer);
  const auto distance = [](const Transfer::Axis& axis) { return std::abs(axis.strides[0]); };
  if (!std::ranges::is_sorted(transfer, std::greater{}, distance)) {
    std::ranges::sort(transfer, std::greater{}, distance);
  }
  const std::int64_t size = itemsize(plugin::dtype(like));
  copy(transfer, target, source, size, kernels.moves(size));
}

bool copy_directly(Kernels& kernels, const tenon_call& call, std::int64_t count) {
  const tenon_map_params& params = *call.params.map;
  const tenon_instruction& leaf = params.instructions[0];
  const tenon_view& output = *call.outputs[0];
  if (leaf.op == TENON_OP_INDEX ||
      count > task_cost / cost_of_access(itemsize(plugin::dtype(output))) / 2) {
    return false;
  }
  if (leaf.op == TENON_OP_INPUT) {
    copy_view(kernels, output, *call.inputs[leaf.args[0]]);
  } else {
    move(kernels, output, tenon_view_data(&output), output.strides, &params.scalars[leaf.args[0]],
         no_strides.data());
  }
  return true;
}

bool apply_directly(Kernels& kernels, const tenon_call& call, std::int64_t count) {
  const tenon_map_params& params = *call.params.map;
  const tenon_view& output = *call.outputs[0];
  const int last = params.instruction_count - 1;
  const Operation& operation = kernels.operation(params.instructions, last);
  const bool in_place = plugin::is_dense(output);
  if (count * operation.cost > task_cost / 4 ||
      (!in_place && count * itemsize(operation.result) > buffer_bytes)) {
    return false;
  }
  std::array<Operand, 3> operands;
  alignas(64) std::array<Buffer, 4> buffers;
  for (int k = 0; k < operation.arity; ++k) {
    const tenon_instruction& source = params.instructions[params.instructions[last].args[k]];
    const tenon_view* input = source.op == TENON_OP_INPUT ? call.inputs[source.args[0]] : nullptr;
    if (input != nullptr && plugin::is_dense(*input)) {
      operands[k] = {tenon_view_data(input)};
    } else if (input != nullptr ? is_uniform(*input) : source.op == TENON_OP_SCALAR) {
      const void* element =
          input != nullptr ? tenon_view_data(input) : &params.scalars[source.args[0]];
      fill(buffers[k].data(), element, chunk, itemsize(operation.operands[k]));
      operands[k] = {buffers[k].data(), Operand::uniform};
    } else if (input != nullptr && count * itemsize(operation.operands[k]) <= buffer_bytes) {
      move(kernels, *input, buffers[k].data(), nullptr, tenon_view_data(input), input->strides);
      operands[k] = {buffers[k].data()};
    } else {
      return false;
    }
  }
  kernels.apply(operation, in_place ? tenon_view_data(&output) : buffers.back().data(),
                operands.data(), count);
  if (!in_place) {
    move(kernels, output, tenon_view_data(&output), output.strides, buffers.back().data(), nullptr);
  }
  return true;
}

}  // namespace

void copy_view(Kernels& kernels, const tenon_view& target, const tenon_view& source) {
  if (plugin::is_dense(target) && plugin::is_dense(source)) {
    std::memmove(tenon_view_data(&target), tenon_view_data(&source),
                 tenon_view_numel(&target) * itemsize(plugin::dtype(target)));
  } else {
    move(kernels, target, tenon_view_data(&target), target.strides, tenon_view_data(&source),
         source.strides);
  }
}

bool run_directly(Device& device, const tenon_call& call) {
  const std::int64_t count = tenon_view_numel(call.outputs[0]);
  if (count > task_cost) {
    return false;
  }
  return call.params.map->instruction_count == 1 ? copy_directly(device.map_kernels, call, count)
                                                 : apply_directly(device.map_kernels, call, count);
}

}  // namespace tenon::cpu::map
