#include "config/json.hpp"

#include <nlohmann/json.hpp>

#include "support/json_depth.hpp"
#include "support/text.hpp"

namespace tenon::core {

std::string json_string(std::string_view text) {
  using Json = nlohmann::json;
  return printable_json(Json(text).dump(-1, ' ', false, Json::error_handler_t::replace));
}

std::string json_list(const std::vector<std::string>& texts) {
  std::string items;
  for (const std::string& text : texts) {
    items += (items.empty() ? "" : ", ") + json_string(text);
  }
  return "[" + items + "]";
}

std::string json_value(std::string_view text) {
  // The parser would pass over a byte order mark, and take a NUL for the end.
  const bool is_json = !text.starts_with('"') && !text.starts_with("\ufeff") &&
                       text.find('\0') == std::string_view::npos && is_shallow_json(text) &&
                       nlohmann::json::accept(text);
  return is_json ? printable_json(text) : json_string(text);
}

std::string to_json(const YamlNode& node) {
  if (node.is(YamlNode::Kind::null)) {
    return "null";
  }
  if (node.is(YamlNode::Kind::scalar)) {
    return node.quoted ? json_string(node.text) : json_value(node.text);
  }
  const bool is_list = node.is(YamlNode::Kind::list);
  std::string items;
  for (const YamlNode& child : node.children) {
    items += items.empty() ? "" : ", ";
    items += is_list ? to_json(child) : json_string(child.key) + ": " + to_json(child);
  }
  return is_list ? "[" + items + "]" : "{" + items + "}";
}

}  // namespace tenon::core
