// Between values and the C++ API's types, with the name that each type has in Python's stubs.
#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <tenon/fft.hpp>
#include <utility>
#include <vector>

#include "functions/value.hpp"

namespace tenon::functions {

/// As a parameter's type: a tensor of positions, for which `[]` holds integers.
struct Indices {
  Tensor tensor;
};

/// `from` takes a parameter of type T out of a value, which may give it up, or throws ValueError.
/// A 0-d tensor serves as a number, and a single integer as a Shape. An Operand borrows from the
/// value, and keeps a number weak.
template <class T>
struct Parameter;

#define TENON_PARAMETER(type, result, name)            \
  template <>                                          \
  struct Parameter<type> {                             \
    static result from(Value& value);                  \
    static std::string annotation() { return (name); } \
  };
// NOLINTBEGIN(bugprone-macro-parentheses)
TENON_PARAMETER(Tensor, Tensor, "ArrayLike")
TENON_PARAMETER(Indices, Indices, "ArrayLike")
TENON_PARAMETER(Operand, Operand, "ArrayLike")
TENON_PARAMETER(Scalar, Scalar, "ScalarLike")
TENON_PARAMETER(bool, bool, "bool")
TENON_PARAMETER(std::int64_t, std::int64_t, "SupportsIndex")
TENON_PARAMETER(std::uint64_t, std::uint64_t, "SupportsIndex")
TENON_PARAMETER(double, double, "SupportsFloat")
TENON_PARAMETER(std::string_view, std::string_view, "str")
TENON_PARAMETER(DType, DType, "DTypeLike")
TENON_PARAMETER(FftNorm, FftNorm, "str | None")
TENON_PARAMETER(Shape, Shape, "ShapeLike")
TENON_PARAMETER(Axes, Axes, "ShapeLike | None")
TENON_PARAMETER(Generator, Generator&, "Generator")
TENON_PARAMETER(Value, Value&, "Any")
// NOLINTEND(bugprone-macro-parentheses)
#undef TENON_PARAMETER

std::string enclosed(std::string_view before, std::string_view text, std::string_view after);

template <class T>
struct Parameter<std::optional<T>> {
  static std::optional<T> from(Value& value) {
    return value.is_none() ? std::nullopt : std::optional<T>(Parameter<T>::from(value));
  }
  static std::string annotation() { return enclosed("", Parameter<T>::annotation(), " | None"); }
};

/// The items of a list. As in Python, those of a tensor are its rows.
Sequence& items_of(Value& value);

template <class T>
struct Parameter<std::vector<T>> {
  static std::vector<T> from(Value& value) {
    std::vector<T> items;
    for (Value& item : items_of(value)) {
      items.push_back(Parameter<T>::from(item));
    }
    return items;
  }
  static std::string annotation() { return enclosed("Iterable[", Parameter<T>::annotation(), "]"); }
};

template <class T>
decltype(auto) to(Value& value) {
  return Parameter<T>::from(value);
}

/// Where `text` is among `spellings`. Throws ValueError, which lists them.
std::size_t choice_among(std::string_view parameter, std::string_view text,
                         std::initializer_list<std::string_view> spellings);

/// The enumerator for a string, given the spellings of all in their order.
template <class Enum>
Enum choice(std::string_view parameter, std::string_view text,
            std::initializer_list<std::string_view> spellings) {
  return static_cast<Enum>(choice_among(parameter, text, spellings));
}

inline Value value_of(Value value) { return value; }
inline Value value_of(Tensor tensor) { return {std::move(tensor)}; }
inline Value value_of(DType dtype) { return {dtype}; }
inline Value value_of(bool truth) { return {Number::of_bool(truth)}; }
inline Value value_of(std::int64_t integer) { return {Number::of_integer(integer)}; }
inline Value value_of(const Generator& generator) {
  return {std::make_shared<Generator>(generator)};
}
Value value_of(const Shape& shape);

template <class T>
Value value_of(const std::vector<T>& items) {
  Sequence values;
  values.reserve(items.size());
  for (const T& item : items) {
    values.push_back(value_of(item));
  }
  return {std::move(values)};
}

template <class T>
inline constexpr std::string_view result_annotation = "Any";
// clang-format off
template <> inline constexpr std::string_view result_annotation<void> = "None";
template <> inline constexpr std::string_view result_annotation<Tensor> = "Tensor";
template <> inline constexpr std::string_view result_annotation<DType> = "DType";
template <> inline constexpr std::string_view result_annotation<bool> = "bool";
template <> inline constexpr std::string_view result_annotation<std::int64_t> = "int";
template <> inline constexpr std::string_view result_annotation<Generator> = "Generator";
template <> inline constexpr std::string_view result_annotation<Shape> = "tuple[int, ...]";
template <> inline constexpr std::string_view result_annotation<std::vector<Tensor>> = "tuple[Tensor, ...]";
template <> inline constexpr std::string_view result_annotation<std::vector<Generator>> = "tuple[Generator, ...]";
// clang-format on

}  // namespace tenon::functions
