// Showing text that came from a file or a user, so that it stays text on a terminal and in JSON.
#pragma once

#include <array>
#include <bit>
#include <string>
#include <string_view>

namespace tenon::core {

/// The first character of some text.
struct Character {
  char32_t code = 0;
  std::size_t length = 1;
  bool is_valid = true;  ///< If not, it stands for one byte that is not UTF-8.

  /// Not one that a terminal obeys, that ends a line, or that changes the direction of a line.
  [[nodiscard]] bool is_plain() const {
    const auto within = [&](char32_t first, char32_t last) { return code - first <= last - first; };
    return is_valid && !within(0, 0x1F) && !within(0x7F, 0x9F) && !within(0x2028, 0x202E) &&
           !within(0x2066, 0x2069);
  }
};

/// The text is not empty.
inline Character first_character(std::string_view text) {
  constexpr std::array<char32_t, 5> smallest{0, 0, 0x80, 0x800, 0x10000};
  constexpr Character invalid{.is_valid = false};
  const auto first = static_cast<unsigned char>(text.front());
  const std::size_t length = std::countl_one(first);
  if (length == 0) {
    return {first};
  }
  if (length == 1 || length > 4 || length > text.size()) {
    return invalid;
  }
  char32_t code = first & (0x7FU >> length);
  for (const unsigned char next : text.substr(1, length - 1)) {
    if (std::countl_one(next) != 1) {
      return invalid;
    }
    code = (code << 6U) | (next & 0x3FU);
  }
  const bool is_surrogate = code >= 0xD800 && code <= 0xDFFF;
  const bool is_valid = code >= smallest[length] && code <= 0x10FFFF && !is_surrogate;
  return is_valid ? Character{code, length} : invalid;
}

inline bool is_utf8(std::string_view text) {
  for (Character next; !text.empty(); text.remove_prefix(next.length)) {
    if (next = first_character(text); !next.is_valid) {
      return false;
    }
  }
  return true;
}

/// "\x1b" for an escape, or whatever `prefix` and `digits` make of it.
inline std::string escape_of(char32_t code, std::string prefix, int digits) {
  while (digits-- > 0) {
    prefix += "0123456789abcdef"[(code >> (4U * digits)) & 0xFU];
  }
  return prefix;
}

/// Each byte of what is not plain becomes \xNN. Past `longest` bytes, "..." stands for the rest.
inline std::string printable(std::string_view text, std::size_t longest = std::string::npos) {
  std::string result;
  while (!text.empty() && result.size() < longest) {
    const Character next = first_character(text);
    for (const char byte : text.substr(0, next.length)) {
      next.is_plain() ? result += byte : result += escape_of(byte, "\\x", 2);
    }
    text.remove_prefix(next.length);
  }
  return text.empty() ? result : result + "...";
}

/// The same, with its line breaks kept.
inline std::string printable_lines(std::string_view text) {
  std::string result;
  for (std::size_t end = text.find('\n'); end != std::string_view::npos; end = text.find('\n')) {
    result += printable(text.substr(0, end)) + '\n';
    text.remove_prefix(end + 1);
  }
  return result + printable(text);
}

/// For a message: printable, cut to a readable length, and in single quotes.
inline std::string in_quotes(std::string_view text) { return '\'' + printable(text, 120) + '\''; }

/// The same JSON value, on one line, with \uNNNN for what JSON allows and is not plain.
inline std::string printable_json(std::string_view json) {
  std::string result;
  result.reserve(json.size());
  for (Character next; !json.empty(); json.remove_prefix(next.length)) {
    if (next = first_character(json); next.is_plain()) {
      result += json.substr(0, next.length);
    } else {
      result += next.code < ' ' ? " " : escape_of(next.code, "\\u", 4);
    }
  }
  return result;
}

}  // namespace tenon::core
