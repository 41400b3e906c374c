#include "evaluate.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "arithmetic.hpp"
#include "failure.hpp"
#include "functions.hpp"
#include "operators.hpp"
#include "parser.hpp"

namespace tenon::expression {
namespace {

using Kind = Node::Kind;
using Variables = std::map<std::string, Tensor>;

std::vector<std::pair<std::string_view, Value>> constants() {
  return {
      {"True", {Number::of_bool(true)}},
      {"False", {Number::of_bool(false)}},
      {"None", {}},
      {"newaxis", {}},
      {"...", {ellipsis}},
      {"pi", {Number::of_real(std::numbers::pi)}},
      {"e", {Number::of_real(std::numbers::e)}},
      {"inf", {Number::of_real(HUGE_VAL)}},
      {"nan", {Number::of_real(std::nan(""))}},
  };
}

std::string advice_for_unknown(std::string_view name, const Variables& variables) {
  if (name == "np" || name == "numpy" || name == "tenon" || name == "linalg" || name == "fft") {
    return "; call functions by their bare names, such as fft(x) and solve(a, b)";
  }
  if (std::ranges::count(function_names(), name) > 0) {
    return "; it is a function, so call it";
  }
  std::vector<std::string_view> known;
  std::string listed;
  for (const auto& variable : variables) {
    known.emplace_back(variable.first);
    listed += (listed.empty() ? "; the inputs are " : ", ") + variable.first;
  }
  for (const auto& constant : constants()) {
    known.push_back(constant.first);
  }
  std::ranges::copy(functions::dtype_names(), std::back_inserter(known));
  std::string nearest = suggestion(name, known);
  if (!nearest.empty()) {
    return nearest;
  }
  return listed.empty() ? "; no inputs were given" : listed;
}

Value look_up(std::string_view name, const Variables& variables) {
  if (const auto found = variables.find(std::string(name)); found != variables.end()) {
    return {found->second};
  }
  for (auto& [spelling, value] : constants()) {
    if (name == spelling) {
      return std::move(value);
    }
  }
  if (const std::optional<DType> dtype = functions::find_dtype(name)) {
    return {*dtype};
  }
  throw ValueError("unknown name " + quoted(name) + advice_for_unknown(name, variables));
}

Value call(const Node& node, Sequence values) {
  std::vector<Argument> arguments;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Node& child = node.children[i];
    arguments.push_back({child.kind == Kind::keyword ? child.text : "", std::move(values[i])});
  }
  // As methods these also take their tuple spread out: x.reshape(2, 3).
  if (node.kind == Kind::method && (node.text == "reshape" || node.text == "transpose") &&
      arguments.size() > 2 && arguments.back().keyword.empty()) {
    Sequence tuple;
    for (Argument& argument : std::span(arguments).subspan(1)) {
      tuple.push_back(std::move(argument.value));
    }
    arguments.resize(2);
    arguments.back().value = {std::move(tuple)};
  }
  return call_function(node.text, std::move(arguments));
}

Value index(const Node& node, Sequence values) {
  Value object = std::move(values.front());
  values.erase(values.begin());
  // x[(1, 2)] is x[1, 2], whereas x[[1, 2]] picks two rows.
  if (values.size() == 1 && node.children.back().kind == Kind::tuple) {
    return subscript(std::move(object), std::move(*values.front().get<Sequence>()));
  }
  return subscript(std::move(object), std::move(values));
}

/// A node's value from those of its children. They die here, which lets fusion skip storing them.
Value combine(const Node& node, Sequence values, const Variables& variables) {
  switch (node.kind) {
    case Kind::number:
      return {parse_number(node.text)};
    case Kind::string:
      return {node.text.substr(1, node.text.size() - 2)};
    case Kind::name:
      return look_up(node.text, variables);
    case Kind::unary:
      return apply_unary(node.text, std::move(values[0]));
    case Kind::binary:
      return apply_binary(node.text, std::move(values[0]), std::move(values[1]));
    case Kind::slice:
      return make_slice(std::move(values[0]), std::move(values[1]), std::move(values[2]));
    case Kind::subscript:
      return index(node, std::move(values));
    case Kind::attribute:
      return attribute(std::move(values[0]), node.text);
    case Kind::call:
    case Kind::method:
      return call(node, std::move(values));
    case Kind::keyword:
      return std::move(values[0]);
    case Kind::tuple:
    case Kind::list:
      break;
  }
  return {std::move(values)};
}

template <class Body>
auto located(const Node& node, const Body& body) {
  try {
    return body();
  } catch (const Error& error) {
    throw Failure{node.offset, error.what(), error.kind()};
  } catch (const std::bad_alloc&) {
    throw Failure{node.offset, "the host is out of memory", ErrorKind::out_of_memory};
  } catch (const std::length_error&) {
    throw Failure{node.offset, "no list can be that long", ErrorKind::out_of_memory};
  }
}

Value evaluate_node(const Node& node, const Variables& variables) {
  Sequence values;
  values.reserve(node.children.size());
  for (const Node& child : node.children) {
    values.push_back(evaluate_node(child, variables));
  }
  return located(node, [&] { return combine(node, std::move(values), variables); });
}

}  // namespace

Tensor evaluate(std::string_view text, const std::map<std::string, Tensor>& variables) {
  try {
    const Node tree = parse(text);
    Value result = evaluate_node(tree, variables);
    return located(tree, [&] { return to_tensor(result); });
  } catch (const Failure& failure) {
    raise(failure, text);
  }
}

}  // namespace tenon::expression
