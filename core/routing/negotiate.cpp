#include "routing/negotiate.hpp"

#include <algorithm>

#include "support/errors.hpp"

namespace tenon::core {
namespace {

/// Whether a view holds values, and not the positions or `info` that every device must take.
bool holds_values(const Call& call, bool is_output, std::size_t which) {
  switch (call.slot) {
    case TENON_SLOT_GATHER:
    case TENON_SLOT_SCATTER:
    case TENON_SLOT_CHOLESKY:
    case TENON_SLOT_INV:
      return which == 0;
    case TENON_SLOT_SOLVE:
    case TENON_SLOT_LU:
    case TENON_SLOT_EIGH:
    case TENON_SLOT_EIG:
    case TENON_SLOT_SVD:
      return !is_output;
    case TENON_SLOT_MAP:
    case TENON_SLOT_REDUCE:
    case TENON_SLOT_SORT:
    case TENON_SLOT_SEARCH:
      return !is_output;
    case TENON_SLOT_REPEAT:
      return !is_output && which == 1;
    default:
      return true;
  }
}

std::string view_refusal(const Declaration& declared, const Call& call, bool is_output) {
  const std::span<const View> views = is_output ? call.outputs : call.inputs;
  for (std::size_t which = 0; which < views.size(); ++which) {
    const View& view = views[which];
    if (holds_values(call, is_output, which) && !declared.takes(call.slot, view.dtype)) {
      return fmt::format("does not take {} in {}", view.dtype, kernel_slots[call.slot].name);
    }
    // A view that fits can be packed, however large its storage.
    const bool stays = declared.strided && view.storage->bytes() <= declared.max_buffer_bytes;
    if (!stays && view.numel() > declared.max_buffer_bytes / itemsize(view.dtype)) {
      return fmt::format("takes no buffer over {} bytes", declared.max_buffer_bytes);
    }
  }
  return {};
}

std::string program_refusal(const Declaration& declared, const Call& call) {
  const tenon_map_params& program = call.program();
  for (int n = 0; n < program.instruction_count; ++n) {
    const tenon_instruction& instruction = program.instructions[n];
    const auto result = static_cast<DType>(instruction.dtype);
    const DType operand = operand_dtype(program.instructions, n);
    if (!declared.takes(TENON_SLOT_MAP, result)) {
      return fmt::format("does not take {} in map", result);
    }
    if (!declared.maps(instruction.op, operand)) {
      return fmt::format("has no {} for {}", op_name(instruction.op), operand);
    }
  }
  if (!declared.reductions[program.reduction]) {
    return fmt::format("cannot end a program with {}", reduction_names[program.reduction]);
  }
  if (program.instruction_count > declared.max_instructions ||
      std::ssize(call.inputs) > declared.max_inputs) {
    return "takes no program of this size";
  }
  return {};
}

/// Shows the plugin the call as it would arrive, without the data.
std::string ask(Device& device, const Call& call) {
  const bool packs = !device.declared().strided && call.slot != TENON_SLOT_COPY;
  SmallVector<Shape, 6> strides;
  strides.reserve(call.inputs.size() + call.outputs.size());
  AbiCall abi;
  for (const std::span<const View> views : {call.inputs, call.outputs}) {
    for (const View& view : views) {
      tenon_view shown = abi_view(view, nullptr);
      shown.byte_offset = 0;
      shown.strides = strides.emplace_back(packs ? dense_strides(view.shape) : view.strides).data();
      abi.add(shown);
    }
  }
  const std::string answer = device.ask(abi.finish(call));
  return answer.empty() ? answer : "declined: " + answer;
}

}  // namespace

std::string refusal(Device& device, const Call& call) {
  if (!device.has(call.slot)) {
    return fmt::format("has no {} kernel", kernel_slots[call.slot].name);
  }
  if (call.slot == TENON_SLOT_NAMED) {
    const std::string_view op = static_cast<const tenon_named_params*>(call.params)->name;
    if (std::ranges::count(named_ops(device.table()), op, &tenon_named_op::name) == 0) {
      return fmt::format("has no op called {}", op);
    }
  }
  const Declaration& declared = device.declared();
  std::string reason = view_refusal(declared, call, false);
  if (reason.empty()) {
    reason = view_refusal(declared, call, true);
  }
  if (reason.empty() && call.slot == TENON_SLOT_MAP) {
    reason = program_refusal(declared, call);
  }
  if (reason.empty() && declared.negotiated[call.slot]) {
    reason = ask(device, call);
  }
  return reason;
}

}  // namespace tenon::core
