// The JSON at the start of a .safetensors file.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <tenon/archive.hpp>
#include <vector>

namespace tenon::core {

inline constexpr std::string_view metadata_key = "__metadata__";

struct SafetensorsEntry {
  std::string name;
  std::string dtype;  ///< Such as "F32".
  Shape shape;
  /// Its bytes, counted from the end of the header.
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
};

struct SafetensorsHeader {
  std::vector<SafetensorsEntry> entries;
  Metadata metadata;
};

/// Checks the form, and not what the numbers say. Throws IoError with the cause alone.
SafetensorsHeader parse_safetensors_header(std::string text);

/// Its strings must be UTF-8.
std::string to_json(const SafetensorsHeader& header);

}  // namespace tenon::core
