#include "config/values.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>
#include <utility>

#include "config/spelling.hpp"

namespace tenon::core {
namespace {

template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  std::string digits(text.substr(text.starts_with('+') ? 1 : 0));
  std::erase(digits, '_');
  Number number{};
  const char* end = digits.data() + digits.size();
  const auto [stop, error] = std::from_chars(digits.data(), end, number);
  return error == std::errc{} && stop == end ? std::optional(number) : std::nullopt;
}

std::optional<std::int64_t> parse_whole(std::string_view text) {
  if (const auto exact = parse_number<std::int64_t>(text)) {
    return exact;
  }
  // 10.000 is ten to some people and ten thousand to others.
  const bool ambiguous = text.ends_with(".000");
  const std::optional<double> real = parse_number<double>(text);
  if (ambiguous || !real || *real != std::floor(*real) || std::abs(*real) >= 0x1p63) {
    return std::nullopt;
  }
  return static_cast<std::int64_t>(*real);
}

}  // namespace

bool read_bool(std::string_view text) {
  const std::string word = lower_case(text);
  if (word == "true" || word == "yes" || word == "on") {
    return true;
  }
  if (word == "false" || word == "no" || word == "off") {
    return false;
  }
  constexpr std::array<std::string_view, 2> words{"true", "false"};
  throw ConfigError(expected_one_of(words, text));
}

std::int64_t read_integer(std::string_view text, std::int64_t least, std::int64_t most) {
  const std::optional<std::int64_t> number = parse_whole(text);
  if (!number || *number < least || *number > most) {
    const bool bounded = most < std::numeric_limits<std::int64_t>::max();
    throw ConfigError(fmt::format("expected a whole number from {} {}, got {}", least,
                                  bounded ? fmt::format("to {}", most) : "up", in_quotes(text)));
  }
  return *number;
}

std::uint64_t read_bytes(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, double>, 10> units{{
      {"", 1},
      {"b", 1},
      {"kb", 1e3},
      {"mb", 1e6},
      {"gb", 1e9},
      {"tb", 1e12},
      {"kib", 0x1p10},
      {"mib", 0x1p20},
      {"gib", 0x1p30},
      {"tib", 0x1p40},
  }};
  const std::size_t split = text.find_last_of("0123456789") + 1;
  const std::optional<double> count = parse_number<double>(text.substr(0, split));
  const std::string unit = lower_case(trim(text.substr(split)));
  for (const auto& [name, scale] : units) {
    const double bytes = count.value_or(-1) * scale;
    if (name == unit && (bytes == 0 || bytes >= 1) && bytes < 0x1p63) {
      return static_cast<std::uint64_t>(std::round(bytes));
    }
  }
  throw ConfigError(
      fmt::format("expected a size such as 4GiB (B, kB, MB, GB, TB, KiB, MiB, GiB or TiB), got {}",
                  in_quotes(text)));
}

}  // namespace tenon::core
