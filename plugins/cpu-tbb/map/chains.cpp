#include "map/chains.hpp"

#include <algorithm>
#include <optional>

namespace tenon::cpu::map {
namespace {

DType part_of(DType dtype) {
  if (is_complex(dtype)) {
    return dtype == complex64 ? float32 : float64;
  }
  return dtype;
}

/// What a step does to a running value that is its first operand, if a chain can take it.
std::optional<Action> action_of(const Step& step) {
  const DType dtype = step.operation->result;
  switch (step.op) {
    case TENON_OP_ADD:
      return Action::add;
    case TENON_OP_SUBTRACT:
      return Action::subtract;
    case TENON_OP_MULTIPLY:
      return is_complex(dtype) ? Action::multiply_complex : Action::multiply;
    case TENON_OP_DIVIDE:
      return is_complex(dtype) ? std::nullopt : std::optional(Action::divide);
    case TENON_OP_NEGATIVE:
      return Action::negate;
    case TENON_OP_CONJ:
      return Action::conjugate;
    case TENON_OP_CAST:
      return step.operation->operands[0] == part_of(dtype) ? std::optional(Action::load)
                                                           : std::nullopt;
    default:
      return std::nullopt;
  }
}

/// The same, for a running value that is the second operand.
Action reversed(Action action) {
  if (action == Action::subtract) {
    return Action::subtract_from;
  }
  return action == Action::divide ? Action::divide_into : action;
}

}  // namespace

/// For each value, how often it is an operand, and the last value that it is one of.
struct Chains::Uses {
  explicit Uses(std::span<const Step> steps) {
    for (const Step& step : steps) {
      for (int k = 0; k < step.operation->arity; ++k) {
        ++count[step.operands[k]];
        last[step.operands[k]] = step.value;
      }
    }
    count[steps.back().value] = 1;
    last[steps.back().value] = max_values;
  }

  std::array<std::uint16_t, max_values> count{};
  std::array<std::uint8_t, max_values> last{};
};

void Chains::find(Kernels& kernels, std::span<const Step> steps, std::size_t shortest) {
  if (steps.size() < shortest) {
    return;
  }
  const Uses uses(steps);
  for (std::size_t first = 0, end = 0; first < steps.size(); first = std::max(end, first + 1)) {
    const DType dtype = steps[first].operation->result;
    const ChainKernel& kernel = kernels.chain(part_of(dtype));
    end = first;
    while (end < steps.size() && steps[end].operation->result == dtype && action_of(steps[end])) {
      ++end;
    }
    if (kernel.run != nullptr && end - first >= shortest) {
      const std::size_t first_link = link_count_;
      spell(steps.subspan(first, end - first), uses);
      chains_[chain_count_++] = {&kernel, first, end, first_link, link_count_};
    }
  }
}

void Chains::spell(std::span<const Step> steps, const Uses& uses) {
  // A cast that only this chain needs is no link: its users read the real value.
  const auto is_left_out = [&](const Step& step) {
    return step.op == TENON_OP_CAST && uses.last[step.value] <= steps.back().value;
  };
  const auto emit = [&](Action action, std::uint8_t value) {
    const auto step = std::ranges::find(steps, value, &Step::value);
    const bool is_real = step != steps.end() && is_left_out(*step);
    links_[link_count_++] = {action, is_real ? step->operands[0] : value, is_real};
  };
  const Step* running = nullptr;
  for (const Step& step : steps) {
    if (is_left_out(step)) {
      continue;
    }
    const std::uint8_t first = step.operands[0];
    const std::uint8_t second = step.operands[step.operation->arity - 1];
    const bool has_first = running != nullptr && running->value == first;
    const bool has_second = running != nullptr && running->value == second;
    if (running != nullptr && uses.count[running->value] > (has_first || has_second ? 1 : 0)) {
      emit(Action::store, running->value);
    }
    const Action action = action_of(step).value_or(Action::load);
    if (step.op == TENON_OP_CAST) {
      links_[link_count_++] = {Action::load, first, true};
    } else if (has_second && !has_first) {
      emit(reversed(action), first);
    } else {
      if (!has_first) {
        emit(Action::load, first);
      }
      emit(action, second);
    }
    running = &step;
  }
  emit(Action::store, steps.back().value);
}

}  // namespace tenon::cpu::map
