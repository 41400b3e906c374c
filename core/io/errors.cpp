#include "io/errors.hpp"

#include <array>
#include <bit>

namespace tenon::core {
namespace {

/// The bytes in the first character, or 0 if it is not UTF-8.
std::size_t character_length(std::string_view text) {
  constexpr std::array<char32_t, 5> smallest{0, 0, 0x80, 0x800, 0x10000};
  const auto first = static_cast<unsigned char>(text.front());
  const std::size_t length = std::countl_one(first);
  if (length == 0) {
    return 1;
  }
  if (length == 1 || length > 4 || length > text.size()) {
    return 0;
  }
  char32_t code = first & (0x7FU >> length);
  for (const unsigned char next : text.substr(1, length - 1)) {
    if (std::countl_one(next) != 1) {
      return 0;
    }
    code = (code << 6U) | (next & 0x3FU);
  }
  const bool is_surrogate = code >= 0xD800 && code <= 0xDFFF;
  return code >= smallest[length] && code <= 0x10FFFF && !is_surrogate ? length : 0;
}

}  // namespace

std::string shown(std::string_view text) {
  constexpr std::size_t longest = 120;
  std::string result;
  while (!text.empty() && result.size() < longest) {
    const auto first = static_cast<unsigned char>(text.front());
    const std::size_t length = character_length(text);
    const bool is_plain = length != 0 && first >= ' ' && first != 0x7F;
    result += is_plain ? std::string(text.substr(0, length)) : fmt::format("\\x{:02x}", first);
    text.remove_prefix(is_plain ? length : 1);
  }
  return fmt::format("'{}{}'", result, text.empty() ? "" : "...");
}

bool is_utf8(std::string_view text) {
  while (!text.empty()) {
    const std::size_t length = character_length(text);
    if (length == 0) {
      return false;
    }
    text.remove_prefix(length);
  }
  return true;
}

}  // namespace tenon::core
