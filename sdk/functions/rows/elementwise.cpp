#include <tenon/elementwise.hpp>
#include <tenon/op_table.hpp>
#include <tenon/searching.hpp>

#include "functions/rows/rows.hpp"

namespace tenon::functions {
namespace {

using Unary = Tensor (*)(Operand);
using Binary = Tensor (*)(Operand, Operand);

/// NumPy's older names, each after the array API's.
constexpr auto older_names = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"abs", "absolute"},
    {"acos", "arccos"},
    {"acosh", "arccosh"},
    {"asin", "arcsin"},
    {"asinh", "arcsinh"},
    {"atan", "arctan"},
    {"atan2", "arctan2"},
    {"atanh", "arctanh"},
    {"bitwise_invert", "invert|bitwise_not"},
    {"bitwise_left_shift", "left_shift"},
    {"bitwise_right_shift", "right_shift"},
    {"conj", "conjugate"},
    {"divide", "true_divide"},
    {"pow", "power"},
    {"remainder", "mod"},
    {"trunc", "fix"},
});

template <class Body>
void add_op(Table& table, std::string_view name, std::string_view summary, Body body) {
  if (name == "round") {
    return;  // Its row also takes decimals.
  }
  std::string declaration(name);
  for (const auto& [newer, older] : older_names) {
    if (newer == name) {
      declaration.append("|").append(older);
    }
  }
  declaration += std::is_same_v<Body, Unary> ? "(x)" : "(x|x1, y|x2)";
  table.add(table.keep(std::move(declaration)),
            table.keep("For each element: " + std::string(summary) + '.'), body);
}

Value chosen_or_found(Value& condition, std::optional<Operand> x, std::optional<Operand> y) {
  if (x.has_value() != y.has_value()) {
    throw ValueError("where: expected both x and y, or neither");
  }
  return x ? value_of(where(to<Operand>(condition), std::move(*x), std::move(*y)))
           : value_of(nonzero(to_tensor(condition)));
}

}  // namespace

void add_elementwise(Table& table) {
#define TENON_ADD_OP(constant, name, number, arity, kinds, result, rule, meaning) \
  add_op<std::conditional_t<(arity) == 1, Unary, Binary>>(table, #name, meaning, tenon::name);
  TENON_ELEMENTWISE_OPS(TENON_ADD_OP)
#undef TENON_ADD_OP

  add_op<Unary>(table, "positive", "+x", positive);
  add_op<Unary>(table, "square", "x * x", square);
  add_op<Unary>(table, "reciprocal", "1 / x", reciprocal);
  add_op<Unary>(table, "logical_not", "whether x is 0", logical_not);
  add_op<Binary>(table, "logical_and", "whether neither is 0", logical_and);
  add_op<Binary>(table, "logical_or", "whether either is not 0", logical_or);
  add_op<Binary>(table, "logical_xor", "whether exactly one is 0", logical_xor);
  add_op<Binary>(table, "greater", "x > y", greater);
  add_op<Binary>(table, "greater_equal", "x >= y", greater_equal);

  table.add("where(condition, x|x1=None, y|x2=None)",
            "x where the condition holds, and y elsewhere. With neither, nonzero(condition).",
            chosen_or_found);
  table.add("clip(x|a, min|a_min=None, max|a_max=None)", "x, brought within the bounds.",
            static_cast<Tensor (*)(Operand, std::optional<Operand>, std::optional<Operand>)>(clip));
}

}  // namespace tenon::functions
