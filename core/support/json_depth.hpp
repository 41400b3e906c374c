// Copying and printing a JSON document recurse, so its nesting is measured before it is parsed.
#pragma once

#include <string_view>

namespace tenon::core {

inline constexpr int deepest_json = 32;

/// Whether no more than `deepest_json` lists and objects are ever open. The text need not be JSON.
inline bool is_shallow_json(std::string_view text) {
  int depth = 0;
  bool in_string = false;
  for (std::size_t at = 0; at < text.size() && depth <= deepest_json; ++at) {
    if (text[at] == '"') {
      in_string = !in_string;
    } else if (in_string) {
      at += text[at] == '\\' ? 1 : 0;
    } else if (text[at] == '[' || text[at] == '{') {
      ++depth;
    } else if (text[at] == ']' || text[at] == '}') {
      --depth;
    }
  }
  return depth <= deepest_json;
}

}  // namespace tenon::core
