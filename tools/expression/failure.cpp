#include "failure.hpp"

#include <algorithm>

namespace tenon::expression {
namespace {

template <int Kind = 0>
[[noreturn]] void throw_typed(ErrorKind kind, const std::string& message) {
  if (kind == ErrorKind{Kind}) {
    throw TypedError<ErrorKind{Kind}>(message);
  }
  if constexpr (ErrorKind{Kind} == ErrorKind::gradient) {
    throw Error(kind, message);
  } else {
    throw_typed<Kind + 1>(kind, message);
  }
}

/// How many characters some UTF-8 holds.
std::size_t columns(std::string_view text) {
  return std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xC0U) != 0x80U; });
}

}  // namespace

void raise(const Failure& failure, std::string_view text) {
  constexpr std::size_t context = 60;
  const std::size_t start = failure.offset - std::min(failure.offset, context);
  std::string excerpt(text.substr(start, failure.offset - start + context));
  std::ranges::replace_if(excerpt, [](unsigned char byte) { return byte < ' '; }, ' ');
  const std::string indent(columns(text.substr(start, failure.offset - start)), ' ');
  const std::string column = std::to_string(columns(text.substr(0, failure.offset)) + 1);
  throw_typed(failure.kind,
              failure.message + "\n  " + excerpt + "\n  " + indent + "^ column " + column);
}

}  // namespace tenon::expression
