#include "gpu/slots/program.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tenon/op_table.hpp>
#include <tenon/plugin/view.hpp>

#include "gpu/cost.hpp"

namespace tenon::gpu {
namespace {

/// The arguments of `compute`.
template <class Input>
std::string list_arguments(const Program& program, const std::string& index, const Input& input) {
  std::string list;
  for (std::size_t k = 0; k < program.inputs.size(); ++k) {
    list += input(k) + ", ";
  }
  return list + index;
}

std::string write_by_place(const Program& program) {
  const std::string index =
      program.uses_index() ? fmt::format("place.at[{}]", program.inputs.size() + 1) : "Index(0)";
  return fmt::format("{} program(Place place) {{ return compute({}); }}\n",
                     program.seen_as(program.dtype()).value,
                     list_arguments(program, index, [](std::size_t k) {
                       return fmt::format("load_x{}(place.at[{}])", k, k + 1);
                     }));
}

std::string write_by_lanes(const Program& program, int lanes) {
  const auto coded = [&](std::string_view direction, DType dtype, const std::string& text) {
    const Element& type = program.seen_as(dtype);
    return type.is_narrow() ? fmt::format("{}_{}({})", direction, type.name, text) : text;
  };
  std::string text = "void program_lanes(Index first) {\nLanes_y y;\n";
  for (std::size_t k = 0; k < program.inputs.size(); ++k) {
    text += fmt::format("Lanes_x{0} x{0} = load_lanes_x{0}(first);\n", k);
  }
  const std::string arguments = list_arguments(program, "first + lane", [&](std::size_t k) {
    return coded("decode", plugin::dtype(program.inputs[k]), fmt::format("x{}.at[lane]", k));
  });
  return text + fmt::format(
                    "UNROLL for (uint lane = 0; lane < {}; ++lane) {{ y.at[lane] = {}; }}\n"
                    "store_lanes_y(first, y);\n}}\n",
                    lanes, coded("encode", program.dtype(), "compute(" + arguments + ")"));
}

bool is_simple(tenon_op op) {
  const bool divides_or_more = op >= TENON_OP_DIVIDE && op <= TENON_OP_LOGADDEXP &&
                               op != TENON_OP_MAXIMUM && op != TENON_OP_MINIMUM;
  const bool is_special = op >= TENON_OP_ERF && op <= TENON_OP_CBRT;
  return !divides_or_more && !is_special && (op < TENON_OP_SQRT || op > TENON_OP_ATANH);
}

}  // namespace

Program::Program(const tenon_call& call) {
  const tenon_map_params& params = *call.params.map;
  shape.assign(params.shape, params.shape + params.rank);
  code.assign(params.instructions, params.instructions + params.instruction_count);
  scalars.assign(params.scalars, params.scalars + params.scalar_count);
  for (const tenon_view* view : std::span(call.inputs, call.input_count)) {
    inputs.push_back(*view);
  }
  result = params.results[0];
}

Program::Program(const tenon_view& view) : Program(plugin::shape(view)) { input(view); }

int Program::input(const tenon_view& view) {
  inputs.push_back(view);
  return apply(TENON_OP_INPUT, plugin::dtype(view), static_cast<int>(inputs.size()) - 1);
}

int Program::scalar(DType dtype, const tenon_scalar& value) {
  scalars.push_back(value);
  return apply(TENON_OP_SCALAR, dtype, static_cast<int>(scalars.size()) - 1);
}

int Program::apply(tenon_op op, DType dtype, int left, int right) {
  const auto narrow = [](auto number) { return static_cast<std::uint16_t>(number); };
  code.push_back({op, narrow(dtype), {narrow(left), narrow(right)}});
  return result = static_cast<int>(code.size()) - 1;
}

int Program::cast(int value, DType dtype) {
  return static_cast<DType>(code[value].dtype) == dtype ? value
                                                        : apply(TENON_OP_CAST, dtype, value);
}

bool Program::uses_index() const {
  return std::ranges::count(code, TENON_OP_INDEX, &tenon_instruction::op) != 0;
}

double Program::cost() const {
  double total = 0;
  for (int n = 0; n < std::ssize(code); ++n) {
    const DType type = operand_dtype(code.data(), n);
    if (code[n].op == TENON_OP_INPUT) {
      total += cost::access(type);
    } else {
      total += is_simple(code[n].op) ? cost::arithmetic(type) : cost::function(type);
    }
  }
  return total;
}

std::int64_t Program::most_rounds(const Limits& limits) const {
  constexpr std::int64_t steps_of_thread = 50'000;
  constexpr std::int64_t steps_of_function = 72;
  const auto functions =
      std::ranges::count_if(code, std::not_fn(is_simple), &tenon_instruction::op);
  const auto threads = static_cast<double>(cost::groups_to_fill * limits.group_size);
  return cost::steps_within(limits.work_at_once, threads * (cost() + cost::access(dtype())), 4,
                            steps_of_thread / (1 + (functions * steps_of_function)));
}

Axes Program::axes(std::uint32_t which, std::span<const std::int64_t> first) const {
  const auto count = static_cast<int>(inputs.size());
  const Sizes positions = uses_index() ? dense_strides(shape) : Sizes();
  Axes chosen(1 + count + (uses_index() ? 1 : 0));
  for (int axis = 0; axis < std::ssize(shape); ++axis) {
    if ((which & plugin::only_axis(axis)) != 0) {
      Axes::Axis next{shape[axis], {first[axis]}};
      for (int k = 0; k < count; ++k) {
        next.strides[k + 1] = inputs[k].strides[axis];
      }
      next.strides[count + 1] = positions.empty() ? 0 : positions[axis];
      chosen.push(next);
    }
  }
  return chosen;
}

void Program::add_to(Launch& launch, int lanes) const {
  for (int k = 0; k < std::ssize(inputs); ++k) {
    launch.reads({"x", k}, inputs[k], {&seen_as(plugin::dtype(inputs[k])), lanes});
  }
  for (int n = 0; n < std::ssize(code); ++n) {
    if (code[n].op == TENON_OP_SCALAR) {
      launch.scalar({"scalar", n}, static_cast<DType>(code[n].dtype), &scalars[code[n].args[0]]);
    }
  }
  const auto makes_complex = [](const tenon_instruction& instruction) {
    return instruction.op == TENON_OP_CAST && is_complex(static_cast<DType>(instruction.dtype));
  };
  if (std::ranges::any_of(code, makes_complex)) {
    launch.word("hidden_zero", 0);
  }
  // The operands' types are in the key already, and say all about a copy.
  std::string key(reinterpret_cast<const char*>(code.data()),
                  moves_bits ? 0 : code.size() * sizeof(tenon_instruction));
  key += static_cast<char>(result);
  launch.generate(key, [this, lanes] {
    return write_computation(*this) + write_by_place(*this) +
           (lanes > 1 ? write_by_lanes(*this, lanes) : "");
  });
}

void order_by_stride(Axes& axes, int operand) {
  // An axis that the operand is broadcast along goes first. Insertion keeps the order of equals.
  const auto step = [&](const Axes::Axis& axis) {
    return static_cast<std::uint64_t>(std::abs(axis.strides[operand]) - 1);
  };
  for (Axes::Axis* next = axes.begin(); next != axes.end(); ++next) {
    for (Axes::Axis* at = next; at != axes.begin() && step(at[-1]) < step(*at); --at) {
      std::swap(at[-1], *at);
    }
  }
}

}  // namespace tenon::gpu
