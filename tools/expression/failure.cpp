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

/// The fewest insertions, deletions, replacements and swaps of neighbours that turn a into b.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> table((a.size() + 1) * (b.size() + 1));
  const auto cost = [&](std::size_t i, std::size_t j) -> std::size_t& {
    return table[(i * (b.size() + 1)) + j];
  };
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      if (i == 0 || j == 0) {
        cost(i, j) = i + j;
        continue;
      }
      const std::size_t replaced = cost(i - 1, j - 1) + (a[i - 1] == b[j - 1] ? 0 : 1);
      cost(i, j) = std::min({cost(i - 1, j) + 1, cost(i, j - 1) + 1, replaced});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        cost(i, j) = std::min(cost(i, j), cost(i - 2, j - 2) + 1);
      }
    }
  }
  return table.back();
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

std::string quoted(std::string_view text) { return '\'' + std::string(text) + '\''; }

std::string suggestion(std::string_view wrong, const std::vector<std::string_view>& candidates) {
  std::string_view nearest;
  std::size_t least = std::min<std::size_t>((wrong.size() + 3) / 2, 3);
  for (const std::string_view candidate : candidates) {
    const std::size_t distance = edit_distance(wrong, candidate);
    if (distance < least && distance < std::max(wrong.size(), candidate.size())) {
      least = distance;
      nearest = candidate;
    }
  }
  return nearest.empty() ? "" : "; did you mean " + quoted(nearest) + '?';
}

}  // namespace tenon::expression
