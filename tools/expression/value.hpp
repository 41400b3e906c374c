// What a part of an expression evaluates to, and its conversion to the API's argument types.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <tenon/fft.hpp>
#include <tenon/random.hpp>
#include <tenon/tensor.hpp>
#include <variant>
#include <vector>

#include "number.hpp"

namespace tenon::expression {

struct Value;
struct None {};
/// A tuple or a list.
using Sequence = std::vector<Value>;

struct Value {
  /// An Index is a slice or `...`.
  std::variant<None, Number, Tensor, std::string_view, DType, Sequence, Index, Generator> content;

  /// Null if it is something else.
  template <class T>
  [[nodiscard]] T* get() {
    return std::get_if<T>(&content);
  }
};

/// Throws ValueError: "expected `expected`, got a string".
[[noreturn]] void mismatch(std::string_view expected, Value& value);

/// Tenon's names, and Python's int, float and complex.
std::optional<DType> find_dtype(std::string_view name);
std::vector<std::string_view> dtype_names();

/// Moves the tensor out, so that a temporary dies with the call that reads it. Numbers and
/// sequences are converted as by `array`.
Tensor to_tensor(Value& value, std::optional<DType> dtype = {});

/// The same, except that an empty list holds integers.
Tensor to_indices(Value& value);

/// The value as a T, which it may give up. A 0-d tensor serves as a number, and a single integer as
/// a Shape. An Operand borrows from the value, and keeps a number weak. Throws ValueError.
template <class T>
T to(Value& value);

// clang-format off
template <> Tensor to(Value& value);
template <> Operand to(Value& value);
template <> Scalar to(Value& value);
template <> bool to(Value& value);
template <> std::int64_t to(Value& value);
template <> std::uint64_t to(Value& value);
template <> double to(Value& value);
template <> std::string_view to(Value& value);
template <> DType to(Value& value);
template <> Norm to(Value& value);
template <> Shape to(Value& value);
template <> Axes to(Value& value);
template <> Generator to(Value& value);
template <> std::vector<Tensor> to(Value& value);
template <> std::vector<Generator> to(Value& value);
// clang-format on

}  // namespace tenon::expression
