// Errors that point into the expression.
#pragma once

#include <string>
#include <string_view>
#include <tenon/error.hpp>
#include <vector>

namespace tenon::expression {

/// An error at a byte of the text. `evaluate` turns it into a typed one with `raise`.
struct Failure {
  std::size_t offset = 0;
  std::string message;
  ErrorKind kind = ErrorKind::value;
};

[[noreturn]] void raise(const Failure& failure, std::string_view text);

std::string quoted(std::string_view text);

/// "; did you mean 'mean'?", or nothing if no candidate is near.
std::string suggestion(std::string_view wrong, const std::vector<std::string_view>& candidates);

}  // namespace tenon::expression
