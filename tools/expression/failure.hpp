// Errors that point into the expression.
#pragma once

#include <string>
#include <string_view>
#include <tenon/error.hpp>

#include "functions/spelling.hpp"

namespace tenon::expression {

using functions::quoted;
using functions::suggestion;

/// An error at a byte of the text. `evaluate` turns it into a typed one with `raise`.
struct Failure {
  std::size_t offset = 0;
  std::string message;
  ErrorKind kind = ErrorKind::value;
};

[[noreturn]] void raise(const Failure& failure, std::string_view text);

}  // namespace tenon::expression
