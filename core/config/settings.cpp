#include "config/settings.hpp"

#include <algorithm>

#include "config/json.hpp"
#include "config/values.hpp"

namespace tenon {
namespace core {
namespace {

/// Without their origins: all of them, or `only` that of one key.
std::vector<Setting> values_of(const Config& config, std::string_view only = "") {
  const auto json_bool = [](bool value) { return value ? "true" : "false"; };
  const auto json_integer = [](std::int64_t value) { return std::to_string(value); };
  std::vector<Setting> all;
  const auto add = [&](std::string_view key, const auto& value, auto as_json) {
    if (only.empty() || only == key) {
      all.push_back({std::string(key), as_json(value)});
    }
  };
  const auto add_entries = [&](const std::string& key, const auto& entries, auto as_json) {
    if (entries.empty()) {
      add(key, "{}", json_value);
    }
    const std::string prefix = key + ".";
    const auto one = entries.find(std::string(only.substr(std::min(prefix.size(), only.size()))));
    if (only.empty()) {
      for (const auto& [name, text] : entries) {
        add(prefix + name, text, as_json);
      }
    } else if (one != entries.end()) {
      add(prefix + one->first, one->second, as_json);
    }
  };
  add("plugins.paths", config.plugin_paths, json_list);
  add("plugins.probe", config.probe, json_bool);
  add("plugins.backend.name", config.backend, json_string);
  add_entries("plugins.backend.params", config.params, json_value);
  add("routing.preferred_backend", config.preferred_backend, json_string);
  add("routing.fallback_backends", config.fallback_backends, json_list);
  add("routing.on_fallback", policy_names.at(static_cast<int>(config.on_fallback)), json_string);
  add("routing.small_tensor_threshold", config.small_tensor_threshold, json_integer);
  add("routing.large_tensor_threshold", config.large_tensor_threshold, json_integer);
  add_entries("routing.operations", config.operations, json_string);
  add("routing.fusion", config.fusion, json_bool);
  add("builtin_plugin_folder", config.builtin_plugin_folder, json_bool);
  add("cache_dir", config.cache_dir, json_string);
  return all;
}

/// Empty if there is no such key.
Setting find_setting(const std::vector<Setting>& all, const std::string& key) {
  const auto found = std::ranges::find(all, key, &Setting::key);
  return found != all.end() ? *found : Setting{};
}

}  // namespace

void record_origin(Config& config, const std::string& key, const std::string& origin) {
  config.origins[key] = {key, find_setting(values_of(config, key), key).value, origin};
}

std::string origin_of(const Config& config, const std::string& key) {
  return find_setting(config.settings(), key).origin;
}

}  // namespace core

std::vector<Setting> Config::settings() const {
  const std::vector<Setting> defaults = core::values_of(Config{});
  std::vector<Setting> all = core::values_of(*this);
  for (Setting& setting : all) {
    const auto recorded = origins.find(setting.key);
    const Setting last =
        recorded != origins.end()
            ? recorded->second
            : Setting{setting.key, core::find_setting(defaults, setting.key).value, "default"};
    setting.origin = last.value == setting.value ? last.origin : "code";
  }
  return all;
}

}  // namespace tenon
