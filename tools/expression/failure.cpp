#include "failure.hpp"

#include <algorithm>

#include "support/text.hpp"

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

}  // namespace

void raise(const Failure& failure, std::string_view text) {
  constexpr std::size_t context = 60;
  std::string excerpt;
  std::string indent;
  std::size_t column = 1;
  core::Character next;
  for (std::size_t at = 0; at < std::min(text.size(), failure.offset + context);
       at += next.length) {
    next = core::first_character(text.substr(at));
    column += at < failure.offset ? 1 : 0;
    if (at + context >= failure.offset) {
      excerpt += next.is_plain() ? text.substr(at, next.length) : " ";
      indent += at < failure.offset ? " " : "";
    }
  }
  throw_typed(failure.kind, core::printable_lines(failure.message) + "\n  " + excerpt + "\n  " +
                                indent + "^ column " + std::to_string(column));
}

}  // namespace tenon::expression
