#include "operators.hpp"

#include <algorithm>
#include <array>
#include <tenon/views.hpp>

#include "arithmetic.hpp"
#include "failure.hpp"
#include "functions.hpp"
#include "functions/index.hpp"

namespace tenon::expression {
namespace {

using functions::None;
using functions::to;

using Meaning = std::pair<std::string_view, std::string_view>;

constexpr auto unary_functions =
    std::to_array<Meaning>({{"+", "positive"}, {"-", "negative"}, {"~", "bitwise_invert"}});

constexpr auto binary_functions = std::to_array<Meaning>({
    {"+", "add"},
    {"-", "subtract"},
    {"*", "multiply"},
    {"/", "divide"},
    {"//", "floor_divide"},
    {"%", "remainder"},
    {"**", "pow"},
    {"@", "matmul"},
    {"&", "bitwise_and"},
    {"|", "bitwise_or"},
    {"^", "bitwise_xor"},
    {"<<", "bitwise_left_shift"},
    {">>", "bitwise_right_shift"},
    {"==", "equal"},
    {"!=", "not_equal"},
    {"<", "less"},
    {"<=", "less_equal"},
    {">", "greater"},
    {">=", "greater_equal"},
});

Value call_operator(std::span<const Meaning> table, std::string_view symbol,
                    std::span<Value> operands) {
  const auto any_is = [&]<class T>(std::type_identity<T>) {
    return std::ranges::any_of(operands, [](Value& value) { return value.get<T>() != nullptr; });
  };
  // Python would join or repeat the lists, and NumPy's users may expect either that or arithmetic.
  if (any_is(std::type_identity<Sequence>()) && !any_is(std::type_identity<Tensor>())) {
    throw ValueError(quoted(symbol) + " needs a tensor or numbers; write array([...]) for a list");
  }
  std::vector<Argument> arguments;
  for (Value& operand : operands) {
    arguments.push_back({{}, std::move(operand)});
  }
  return call_function(std::ranges::find(table, symbol, &Meaning::first)->second,
                       std::move(arguments));
}

std::optional<std::int64_t> slice_part(Value& value) {
  if (value.get<None>() != nullptr) {
    return std::nullopt;
  }
  if (const Number* number = value.get<Number>(); number != nullptr && number->is_exact()) {
    return std::clamp<Integer>(number->integer, -INT64_MAX, INT64_MAX);
  }
  return to<std::int64_t>(value);
}

Tensor index_tensor(const Tensor& tensor, Sequence& values) {
  std::vector<Index> indices;
  indices.reserve(values.size());
  for (Value& value : values) {
    indices.push_back(functions::to_index(value));
  }
  return tensor.at(indices);
}

Value index_sequence(Sequence& items, Value& index) {
  const auto position = to<std::int64_t>(index);
  const auto count = std::ssize(items);
  if (position < -count || position >= count) {
    throw IndexError("expected an index into " + std::to_string(count) + " items, got " +
                     std::to_string(position));
  }
  return std::move(items[position < 0 ? position + count : position]);
}

}  // namespace

Value apply_unary(std::string_view symbol, Value x) {
  if (const Number* number = x.get<Number>()) {
    return {apply_unary(symbol, *number)};
  }
  return call_operator(unary_functions, symbol, {&x, 1});
}

Value apply_binary(std::string_view symbol, Value x, Value y) {
  if (x.get<Number>() != nullptr && y.get<Number>() != nullptr) {
    return {apply_binary(symbol, *x.get<Number>(), *y.get<Number>())};
  }
  std::array operands{std::move(x), std::move(y)};
  return call_operator(binary_functions, symbol, operands);
}

Value make_slice(Value start, Value stop, Value step) {
  return {Index(slice(slice_part(start), slice_part(stop), slice_part(step).value_or(1)))};
}

Value subscript(Value object, Sequence indices) {
  if (Sequence* items = object.get<Sequence>(); items != nullptr && indices.size() == 1) {
    return index_sequence(*items, indices.front());
  }
  if (object.get<Tensor>() == nullptr) {
    mismatch("a tensor before '['", object);
  }
  return {index_tensor(*object.get<Tensor>(), indices)};
}

Value attribute(Value object, std::string_view name) {
  const Number* number = object.get<Number>();
  if (number != nullptr && (name == "real" || name == "imag")) {
    if (number->is_exact()) {
      return {Number::of_integer(name == "real" ? number->integer : 0)};
    }
    return {Number::of_real(name == "real" ? number->value.real() : number->value.imag())};
  }
  const Tensor x = to_tensor(object);
  if (name == "T" || name == "mT") {
    return {name == "T" ? transpose(x) : swapaxes(x, -1, -2)};
  }
  if (name == "real" || name == "imag") {
    return {name == "real" ? real(x) : imag(x)};
  }
  if (name == "size" || name == "ndim") {
    return {Number::of_integer(name == "size" ? x.numel() : x.rank())};
  }
  if (name == "dtype") {
    return {x.dtype()};
  }
  if (name != "shape") {
    const bool is_method = std::ranges::count(function_names(), name) > 0;
    const std::string advice =
        is_method ? "; call it, as in x." + std::string(name) + "()"
                  : suggestion(name, {"T", "mT", "real", "imag", "size", "ndim", "dtype", "shape"});
    throw ValueError("unknown attribute " + quoted(name) + advice);
  }
  Sequence lengths;
  for (const std::int64_t length : x.shape()) {
    lengths.emplace_back().content = Number::of_integer(length);
  }
  return {std::move(lengths)};
}

}  // namespace tenon::expression
