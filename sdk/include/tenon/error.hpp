// Typed errors. After any of them the runtime and its tensors stay usable.
#pragma once

#include <tenon/export.h>

#include <exception>
#include <optional>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>

namespace tenon {

enum class ErrorKind {
  shape,          ///< Shapes that do not fit together, or a size that overflows.
  dtype,          ///< A type that the op does not take.
  index,          ///< An index or axis out of range.
  value,          ///< Any other wrong argument.
  linalg,         ///< A singular matrix, or one that is not positive definite.
  config,         ///< A wrong key, value or backend name.
  plugin,         ///< A backend is unavailable or failed, or a fallback was forbidden.
  out_of_memory,  ///< The size is in the message.
  device_lost,    ///< The device will not work again.
  io,             ///< A file that cannot be read or written.
  gradient,       ///< A gradient that cannot be computed.
};

class TENON_API Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}
  [[nodiscard]] ErrorKind kind() const noexcept { return kind_; }

 private:
  ErrorKind kind_;
};

template <ErrorKind Kind>
class TENON_API TypedError : public Error {
 public:
  explicit TypedError(const std::string& message) : Error(Kind, message) {}
};

using ShapeError = TypedError<ErrorKind::shape>;
using DTypeError = TypedError<ErrorKind::dtype>;
using IndexError = TypedError<ErrorKind::index>;
using ValueError = TypedError<ErrorKind::value>;
using LinAlgError = TypedError<ErrorKind::linalg>;
using ConfigError = TypedError<ErrorKind::config>;
using PluginError = TypedError<ErrorKind::plugin>;
using OutOfMemoryError = TypedError<ErrorKind::out_of_memory>;
using DeviceLostError = TypedError<ErrorKind::device_lost>;
using IoError = TypedError<ErrorKind::io>;
using GradientError = TypedError<ErrorKind::gradient>;

/// An axis that is out of range, or given twice.
class TENON_API AxisError : public IndexError {
 public:
  using IndexError::IndexError;
};

/// A plain number that the dtype cannot hold.
class TENON_API OverflowError : public ValueError {
 public:
  using ValueError::ValueError;
};

/// A call would have fallen back, and `on_fallback` is `error`.
class TENON_API FallbackError : public PluginError {
 public:
  using PluginError::PluginError;
};

/// A value, or the Error that took its place.
template <class T>
class [[nodiscard]] Result {
 public:
  explicit Result(T value) : value_(std::move(value)) {}
  Result(const Error& error, std::exception_ptr thrown)
      : error_(error), thrown_(std::move(thrown)) {}  // NOLINT(bugprone-throw-keyword-missing)

  [[nodiscard]] bool ok() const noexcept { return value_.has_value(); }
  explicit operator bool() const noexcept { return ok(); }

  /// Throws the error, if there was one.
  [[nodiscard]] const T& value() const {
    if (!ok()) {
      std::rethrow_exception(thrown_);
    }
    return *value_;
  }

  /// Throws std::bad_optional_access if there was none.
  [[nodiscard]] const Error& error() const { return error_.value(); }

 private:
  std::optional<T> value_;
  std::optional<Error> error_;
  std::exception_ptr thrown_;
};

/// Calls `function`, and returns what it gave (std::monostate for void) or the Error it threw.
template <class Function>
auto attempt(Function&& function) {
  using Returned = std::remove_cvref_t<std::invoke_result_t<Function>>;
  using Outcome = Result<std::conditional_t<std::is_void_v<Returned>, std::monostate, Returned>>;
  try {
    if constexpr (std::is_void_v<Returned>) {
      std::forward<Function>(function)();
      return Outcome(std::monostate{});
    } else {
      return Outcome(std::forward<Function>(function)());
    }
  } catch (const Error& error) {
    return Outcome(error, std::current_exception());
  }
}

}  // namespace tenon
