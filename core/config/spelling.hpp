// Words that a user typed: comparing them, and showing them in messages.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "support/text.hpp"

namespace tenon::core {

/// Of ASCII letters, whatever the locale.
std::string lower_case(std::string_view text);

/// Without white space at either end.
std::string_view trim(std::string_view text);

/// The candidate that `word` is a slip for, if any is close. Case is ignored.
std::optional<std::string> nearest(std::string_view word,
                                   std::span<const std::string_view> candidates);

/// The end of a message: "; did you mean 'x'?", or nothing if no candidate is close.
std::string did_you_mean(std::string_view word, std::span<const std::string_view> candidates);

/// "expected a, b or c, got 'word'", and the nearest.
std::string expected_one_of(std::span<const std::string_view> candidates, std::string_view word);

}  // namespace tenon::core
