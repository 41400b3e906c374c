#include "config/settings.hpp"

#include <algorithm>

#include "config/json.hpp"
#include "config/values.hpp"

namespace tenon {
namespace core {
namespace {

/// Without their origins.
std::vector<Setting> values_of(const Config& config) {
  const auto json_bool = [](bool value) { return value ? "true" : "false"; };
  std::vector<Setting> all;
  const auto add = [&](const std::string& key, const std::string& value) {
    all.push_back({key, value});
  };
  const auto add_entries = [&](const std::string& key, const auto& entries, auto as_json) {
    if (entries.empty()) {
      add(key, "{}");
    }
    const std::string prefix = key + ".";
    for (const auto& [name, text] : entries) {
      add(prefix + name, as_json(text));
    }
  };
  add("plugins.paths", json_list(config.plugin_paths));
  add("plugins.probe", json_bool(config.probe));
  add("plugins.backend.name", json_string(config.backend));
  add_entries("plugins.backend.params", config.params, json_value);
  add("routing.preferred_backend", json_string(config.preferred_backend));
  add("routing.fallback_backends", json_list(config.fallback_backends));
  add("routing.on_fallback", json_string(policy_names.at(static_cast<int>(config.on_fallback))));
  add("routing.small_tensor_threshold", std::to_string(config.small_tensor_threshold));
  add("routing.large_tensor_threshold", std::to_string(config.large_tensor_threshold));
  add_entries("routing.operations", config.operations, json_string);
  add("routing.fusion", json_bool(config.fusion));
  add("builtin_plugin_folder", json_bool(config.builtin_plugin_folder));
  add("cache_dir", json_string(config.cache_dir));
  return all;
}

/// Empty if there is no such key.
Setting find_setting(const std::vector<Setting>& all, const std::string& key) {
  const auto found = std::ranges::find(all, key, &Setting::key);
  return found != all.end() ? *found : Setting{};
}

}  // namespace

void record_origin(Config& config, const std::string& key, const std::string& origin) {
  config.origins[key] = {key, find_setting(values_of(config), key).value, origin};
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
