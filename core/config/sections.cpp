#include "config/sections.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "config/spelling.hpp"

namespace tenon::core {
namespace {

bool holds_any(const YamlNode& entry, std::span<const std::string_view> keys) {
  return std::ranges::any_of(keys, [&](std::string_view key) { return entry.find(key); });
}

/// `routine:` is one letter from `routing:`, so the contents decide.
bool has_contents_of(const YamlNode& entry, std::string_view meant) {
  if (meant == "routing") {
    return holds_any(entry, routing_keys);
  }
  if (meant == "plugins") {
    return holds_any(entry, plugins_keys);
  }
  return meant == "backend" || !entry.is(YamlNode::Kind::mapping);
}

/// The section that an entry has fallen out of, as happens when its indentation is lost.
std::optional<std::string_view> proper_section(const YamlNode& entry, bool at_top) {
  const bool is_section = entry.is(YamlNode::Kind::mapping);
  if (std::ranges::count(routing_keys, entry.key) != 0 && !is_section) {
    return "routing";
  }
  if (at_top && entry.key == "probe" && !is_section) {
    return "plugins";
  }
  if (!at_top && std::ranges::count(backend_keys, entry.key) != 0) {
    return "plugins.backend";
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> find_slip(const YamlNode& entry,
                                     std::span<const std::string_view> known) {
  const bool at_top = std::ranges::equal(known, top_keys);
  const std::string key = in_quotes(entry.key);
  if (entry.key.starts_with("\u00a0")) {
    return fmt::format("{} is indented with no-break spaces; use plain ones", key);
  }
  if (entry.key.starts_with("plugins.") || entry.key.starts_with("routing.")) {
    return fmt::format("unknown key {}; nest the keys instead of joining them with dots", key);
  }
  if (!at_top && entry.key == "routing" && holds_any(entry, routing_keys)) {
    return fmt::format("{} belongs at the top level", key);
  }
  if (const auto section = proper_section(entry, at_top)) {
    return fmt::format("{} belongs under {}", key, *section);
  }
  const std::optional<std::string> meant = nearest(entry.key, known);
  if (meant && has_contents_of(entry, *meant)) {
    return fmt::format("unknown key {}{}", key, did_you_mean(entry.key, known));
  }
  return std::nullopt;
}

}  // namespace tenon::core
