#include "map/program.hpp"

#include <algorithm>
#include <bit>
#include <tenon/plugin/program.hpp>

#include "map/tiling.hpp"

namespace tenon::cpu::map {

Program::Program(Kernels& kernels, const tenon_call& call, DType result, Traffic traffic)
    : result_(result),
      traffic_(traffic),
      widest_(itemsize(result)),
      cost_(cost_of_access(itemsize(result))) {
  const tenon_map_params& params = *call.params.map;
  const auto add_leaf = [&](const plugin::Value& value, const void* data, int track) {
    const std::int64_t size = itemsize(value.dtype);
    leaves_[leaf_count_++] = {static_cast<const std::byte*>(data), size, track, value.number};
    widest_ = std::max(widest_, size);
  };
  plugin::walk_program(
      call,
      [&](const plugin::InputValue& input) {
        add_leaf(input, tenon_view_data(input.view), first_input_track + input.position);
        cost_ += cost_of_access(itemsize(input.dtype));
      },
      [&](const plugin::ScalarValue& scalar) { add_leaf(scalar, scalar.bytes, scalar_track); },
      [&](const plugin::IndexValue& index) { add_leaf(index, nullptr, index_track); },
      [&](const plugin::ComputedValue& value) {
        add_step(params.instructions[value.number].op,
                 kernels.operation(params.instructions, value.number), value.operands.data(),
                 value.number);
        widest_ = std::max(widest_, itemsize(value.dtype));
      });
  const auto last = static_cast<std::uint16_t>(params.instruction_count - 1);
  const auto computed = static_cast<DType>(params.instructions[last].dtype);
  if (computed != result) {
    add_step(TENON_OP_CAST, kernels.cast(computed, result), &last, last + 1);
  }
  chains_.find(kernels, steps(), traffic == Traffic::streamed ? 1 : 2);
  assign_registers();
}

void Program::add_step(tenon_op op, const Operation& operation, const std::uint16_t* operands,
                       int value) {
  Step step{&operation, op, {}, static_cast<std::uint8_t>(value), 0};
  std::copy_n(operands, operation.arity, step.operands.begin());
  steps_[step_count_++] = step;
  cost_ += cost_of(operation);
}

void Program::assign_registers() {
  // Going backwards, a value takes a register at its last use and leaves it where it is defined.
  constexpr std::uint8_t no_register = 255;
  constexpr std::uint8_t wanted = 254;
  std::array<std::uint8_t, max_values> register_of;
  std::array<std::uint8_t, max_values> vacant;
  int vacant_count = 0;
  register_of.fill(no_register);
  for (const Step& step : steps()) {
    register_of[step.value] = wanted;
  }
  const auto seat = [&](std::uint8_t value) {
    if (register_of[value] == wanted) {
      register_of[value] = vacant_count > 0 ? vacant[--vacant_count] : register_count_++;
    }
  };
  std::span<const Chain> chains = chains_.all();
  for (std::size_t n = step_count_; n-- > 0;) {
    Step& step = steps_[n];
    // A chain reads its real values to the very end, and they are of another size.
    if (!chains.empty() && chains.back().end_step == n + 1) {
      for (const PlannedLink& link : chains_.links(chains.back())) {
        if (link.is_real) {
          seat(link.value);
        }
      }
      chains = chains.first(chains.size() - 1);
    }
    const auto seat_operands = [&](bool same_size) {
      for (int k = 0; k < step.operation->arity; ++k) {
        const bool fits = itemsize(step.operation->operands[k]) == itemsize(step.operation->result);
        if (fits == same_size) {
          seat(step.operands[k]);
        }
      }
    };
    // Only an operand of the result's element size may share its register.
    seat_operands(false);
    if (n + 1 < step_count_) {
      step.register_number = register_of[step.value];
      vacant[vacant_count++] = step.register_number;
    }
    seat_operands(true);
  }
}

std::int64_t Program::block() const {
  constexpr std::int64_t cache_bytes = 24 << 10;
  constexpr std::int64_t streams = 3;  // Inputs and the output pass through the cache too.
  const auto fitting =
      static_cast<std::uint64_t>(cache_bytes / ((register_count_ + streams) * widest_));
  return std::clamp<std::int64_t>(static_cast<std::int64_t>(std::bit_floor(fitting)), 128, 4096);
}

}  // namespace tenon::cpu::map
