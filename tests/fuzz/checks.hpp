// What the targets ask of every parser.
#pragma once

#include <optional>
#include <string_view>

namespace tenon::fuzz {

/// Aborts, which libFuzzer reports with the input.
void require(bool holds, std::string_view promise, std::string_view detail = "");

/// It is UTF-8 without control characters, by the C library's judgement.
void require_text(std::string_view text, bool may_have_lines = false);

/// What `parse` returns, or nothing if it throws a Refusal, whose message must be plain text. Any
/// other exception ends the program.
template <class Refusal, class Parse>
auto unless_refused(const Parse& parse) -> std::optional<decltype(parse())> {
  try {
    return parse();
  } catch (const Refusal& refusal) {
    require_text(refusal.what());
    return {};
  }
}

}  // namespace tenon::fuzz
