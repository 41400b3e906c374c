// Writes a program's instructions as kernel text.
#include <fmt/core.h>

#include <tenon/plugin/program.hpp>
#include <tenon/plugin/view.hpp>

#include "gpu/slots/program.hpp"

namespace tenon::gpu {
namespace {

/// Rounds or wraps a value of the computed type to a narrow dtype.
std::string narrowed(DType dtype, const std::string& text) {
  return element(dtype).is_narrow() ? fmt::format("decode_{0}(encode_{0}({1}))", name(dtype), text)
                                    : text;
}

std::string float_to_integer(DType from, DType to, const std::string& x) {
  if (!element(to).is_narrow()) {
    return fmt::format("real_to_{}_{}({})", name(to), name(from), x);
  }
  const std::int64_t count = std::int64_t{1} << (8 * itemsize(to));
  const std::int64_t least = is_signed(to) ? -count / 2 : 0;
  return fmt::format("{}(max(min(real_to_int32_{}({}), {}), {}))", element(to).value, name(from), x,
                     least + count - 1, least);
}

std::string cast(DType from, DType to, const std::string& x) {
  if (to == boolean) {
    return fmt::format("uint(op_is_nonzero_{}({}))", name(from), x);
  }
  if (is_complex(to)) {
    // The zero is an argument, since lavapipe takes x + 0 for x and 0 x for 0, whatever x is.
    const auto part = [&](const std::string& text) {
      return cast(part_dtype(from), part_dtype(to), text);
    };
    return fmt::format("{}({}, {})", element(to).value, part(is_complex(from) ? x + ".x" : x),
                       is_complex(from) ? part(x + ".y") : "hidden_zero");
  }
  if (is_complex(from)) {
    return cast(part_dtype(from), to, x + ".x");
  }
  if (is_float(from) && is_integer(to)) {
    return float_to_integer(from, to, x);
  }
  if (from == float64 && to == float16) {
    return narrowed(to, "round_to_odd(" + x + ")");
  }
  return narrowed(to, fmt::format("{}({})", element(to).value, x));
}

std::string operation(const plugin::ComputedValue& value, DType operand) {
  const auto argument = [&](std::size_t k) { return fmt::format("v{}", value.operands[k]); };
  const std::string x = argument(0);
  if (value.op == TENON_OP_CAST) {
    return cast(operand, value.dtype, x);
  }
  if (value.op == TENON_OP_WHERE) {
    return fmt::format("{} != 0 ? {} : {}", x, argument(1), argument(2));
  }
  if (value.op == TENON_OP_BITWISE_INVERT && operand == boolean) {
    return x + " ^ 1u";
  }
  if (value.op == TENON_OP_NEXTAFTER && is_half(operand)) {
    return fmt::format("decode_{0}(next_half({1}, {2}, encode_{0}({1}), encode_{0}({2})))",
                       name(operand), x, argument(1));
  }
  const std::string call = fmt::format("op_{}_{}({})", op_name(value.op), name(operand),
                                       value.operands.size() == 1 ? x : x + ", " + argument(1));
  const bool is_test = find_op(value.op)->result == ResultRule::is_BOOL;
  return is_test ? "uint(" + call + ")" : narrowed(value.dtype, call);
}

}  // namespace

std::string write_computation(const Program& program) {
  if (program.moves_bits) {
    return fmt::format("{0} compute({0} x0, Index index) {{ return x0; }}\n",
                       raw(itemsize(program.dtype())).value);
  }
  std::string text = fmt::format("{} compute(", element(program.dtype()).value);
  std::vector<const tenon_view*> inputs;
  for (const tenon_view& input : program.inputs) {
    text += fmt::format("{} x{}, ", element(plugin::dtype(input)).value, inputs.size());
    inputs.push_back(&input);
  }
  text += "Index index) {\n";
  const auto define = [&](const plugin::Value& value, const std::string& expression) {
    text += fmt::format("{} v{} = {};\n", element(value.dtype).value, value.number, expression);
  };
  const tenon_map_params params{.instructions = program.code.data(),
                                .instruction_count = static_cast<int>(program.code.size())};
  plugin::walk_program(
      tenon_call{.inputs = inputs.data(), .params = {.map = &params}},
      [&](const plugin::InputValue& value) { define(value, fmt::format("x{}", value.position)); },
      [&](const plugin::ScalarValue& value) {
        define(value, fmt::format("scalar{}", value.number));
      },
      [&](const plugin::IndexValue& value) { define(value, "int64_t(index)"); },
      [&](const plugin::ComputedValue& value) {
        define(value, operation(value, operand_dtype(params.instructions, value.number)));
      });
  return text + fmt::format("return v{};\n}}\n", program.result);
}

}  // namespace tenon::gpu
