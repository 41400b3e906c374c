// A YAML document as a plain tree of bounded size, with line numbers.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace tenon::core {

inline constexpr std::size_t largest_yaml = 1 << 20;

struct YamlNode {
  enum class Kind { null, scalar, list, mapping };

  Kind kind = Kind::null;
  std::string text;  ///< Of a scalar.
  bool quoted = false;
  std::vector<YamlNode> children;
  std::string key;  ///< In the mapping that holds this node. Keys may repeat.
  int line = 1;     ///< That of the key, if there is one.

  [[nodiscard]] bool is(Kind other) const { return kind == other; }
  /// The first child with this key, or null.
  [[nodiscard]] const YamlNode* find(std::string_view child_key) const;
};

/// Where a text came from.
struct YamlSource {
  std::string name;
  bool has_lines = true;

  /// "FILE:LINE", or the name alone.
  [[nodiscard]] std::string at(int line) const;
};

/// Takes UTF-8, UTF-16 and UTF-32, and expands aliases and merge keys. Throws ConfigError.
YamlNode parse_yaml(std::string_view text, const YamlSource& source);

}  // namespace tenon::core
