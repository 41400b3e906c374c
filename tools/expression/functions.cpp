#include "functions.hpp"

#include <algorithm>
#include <tenon/named.hpp>
#include <tenon/runtime.hpp>

#include "failure.hpp"
#include "functions/table.hpp"

namespace tenon::expression {
namespace {

using functions::Number;
using functions::to;

bool is_named_op(std::string_view name, std::vector<Argument>& arguments) {
  const Tensor* first = arguments.empty() ? nullptr : arguments.front().value.get<Tensor>();
  return first != nullptr && std::ranges::count(first->runtime().named_ops(), name) != 0;
}

/// A plugin's own op: the tensors are its inputs, and the numbers its attributes.
Value call_named_op(std::string_view name, std::vector<Argument>& arguments) {
  std::vector<Tensor> inputs;
  std::vector<double> attributes;
  for (Argument& argument : arguments) {
    if (!argument.keyword.empty()) {
      throw ValueError(std::string(name) + ": a plugin's op takes no keywords");
    }
    if (argument.value.get<Number>() != nullptr) {
      attributes.push_back(to<double>(argument.value));
    } else {
      inputs.push_back(to<Tensor>(argument.value));
    }
  }
  return {invoke(name, inputs, attributes)};
}

/// For Python's own `len` and `float32`, which the table does not hold.
Value& only_argument(std::string_view name, std::vector<Argument>& arguments) {
  if (arguments.size() != 1 || !arguments.front().keyword.empty()) {
    throw ValueError(std::string(name) + ": expected one argument, by position");
  }
  return arguments.front().value;
}

}  // namespace

std::vector<std::string_view> function_names() {
  std::vector<std::string_view> names{"len"};
  for (const functions::Function& function : functions::table().rows()) {
    std::ranges::transform(function.names(), std::back_inserter(names), functions::bare);
  }
  return names;
}

Value call_function(std::string_view name, std::vector<Argument> arguments) {
  if (const functions::Function* function = functions::table().find(name)) {
    return (*function)(arguments);
  }
  if (name == "len") {
    return functions::value_of(to<Tensor>(only_argument(name, arguments)).size(0));
  }
  if (const std::optional<DType> type = functions::find_dtype(name)) {
    return {to_tensor(only_argument(name, arguments), type)};
  }
  if (is_named_op(name, arguments)) {
    return call_named_op(name, arguments);
  }
  throw ValueError("unknown function " + quoted(name) + suggestion(name, function_names()));
}

}  // namespace tenon::expression
