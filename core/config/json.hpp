// Settings as JSON text.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "config/yaml.hpp"

namespace tenon::core {

std::string json_string(std::string_view text);
std::string json_list(const std::vector<std::string>& texts);
/// The text itself if it is a number, a bool, or a shallow list or object; otherwise a string.
std::string json_value(std::string_view text);
std::string to_json(const YamlNode& node);

}  // namespace tenon::core
