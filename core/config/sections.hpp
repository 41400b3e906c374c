// Tenon's keys, and how to tell a slip in one from a section that belongs to another program.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "config/yaml.hpp"

namespace tenon::core {

inline constexpr std::array<std::string_view, 3> top_keys{"plugins", "routing", "backend"};
inline constexpr std::array<std::string_view, 3> plugins_keys{"paths", "probe", "backend"};
inline constexpr std::array<std::string_view, 2> backend_keys{"name", "params"};
inline constexpr std::array<std::string_view, 7> routing_keys{
    "preferred_backend",      "fallback_backends", "on_fallback", "small_tensor_threshold",
    "large_tensor_threshold", "operations",        "fusion"};

/// For an entry that is none of `known`, at the top or under `plugins`: what is wrong with it, if
/// it was plainly meant for Tenon.
std::optional<std::string> find_slip(const YamlNode& entry,
                                     std::span<const std::string_view> known);

}  // namespace tenon::core
