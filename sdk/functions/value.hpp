// An argument or a result whose type is known only at run time.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <tenon/error.hpp>
#include <tenon/random.hpp>
#include <tenon/tensor.hpp>
#include <variant>
#include <vector>

#include "functions/number.hpp"

namespace tenon::functions {

struct Value;
struct None {};
/// A tuple or a list.
using Sequence = std::vector<Value>;
/// Shared, so that a draw advances the caller's.
using SharedGenerator = std::shared_ptr<Generator>;

struct Value {
  /// An Index is a slice or `...`. A string is borrowed.
  using Content =
      std::variant<None, Number, Tensor, std::string_view, DType, Sequence, Index, SharedGenerator>;
  Content content;

  template <class T>
    requires(!std::is_same_v<T, Value> && std::is_convertible_v<T, Content>)
  Value(T given) : content(std::move(given)) {}

  // Not inline, since a variant's are slow to compile.
  Value();
  Value(const Value& other);
  Value(Value&& other) noexcept;
  Value& operator=(const Value& other);
  Value& operator=(Value&& other) noexcept;
  ~Value();

  /// Null if it is something else.
  template <class T>
  [[nodiscard]] T* get() {
    return std::get_if<T>(&content);
  }
  [[nodiscard]] bool is_none() const { return std::holds_alternative<None>(content); }
};

/// Arguments that do not fit a function's parameters: what Python calls a TypeError.
class ArgumentError : public ValueError {
 public:
  using ValueError::ValueError;
};

/// Throws ArgumentError: "expected `expected`, got a string".
[[noreturn]] void mismatch(std::string_view expected, Value& value);

/// Tenon's names, and Python's int, float and complex.
std::optional<DType> find_dtype(std::string_view name);
std::vector<std::string_view> dtype_names();

/// Throws OverflowError for an integer beyond 64 bits.
Scalar to_scalar(const Number& number);

/// Moves the tensor out, so that a temporary dies with the call that reads it. Numbers and
/// sequences are converted as by `array`.
Tensor to_tensor(Value& value, std::optional<DType> dtype = {});

/// The same, except that an empty list holds integers.
Tensor to_indices(Value& value);

}  // namespace tenon::functions
