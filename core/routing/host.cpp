#include "routing/host.hpp"

#include <algorithm>
#include <cstdio>

#include "reference/reference.hpp"
#include "routing/op_names.hpp"
#include "support/errors.hpp"

namespace tenon::core {
namespace {

Config with_log(Config config) {
  if (!config.log) {
    config.log = [](LogLevel level, std::string_view message) {
      if (level >= LogLevel::warning) {
        const char* word = level == LogLevel::warning ? "warning" : "error";
        std::fputs(fmt::format("tenon: {}: {}\n", word, message).c_str(), stderr);
      }
    };
  }
  return config;
}

InstalledBackend describe(const PluginFile& plugin) {
  InstalledBackend backend{plugin.name, device_prefix(plugin), {}};
  for (const auto* name = plugin.table.param_names; name != nullptr && *name != nullptr; ++name) {
    backend.param_names.emplace_back(*name);
  }
  return backend;
}

}  // namespace

Host::Host(Config config) : config_(with_log(std::move(config))), reporter_(config_) {
  for (const std::string& warning : config_.warnings) {
    config_.log(LogLevel::warning, warning);
  }
  plugins_ = load_plugins(config_);
  plugins_.push_back({"reference", "", "", reference::table()});
  for (const PluginFile& plugin : plugins_) {
    if (plugin.rejection.empty()) {
      installed_.push_back(describe(plugin));
    }
  }
  check_config(config_, installed_, routable_names());
  common_ = read_common_params(config_.params);
  configured_ = resolve_backend(config_.backend, installed_, config_);
  read_preferences();
}

void Host::read_preferences() {
  preferences_.named = find(config_.backend);
  preferences_.preferred = find(config_.preferred_backend);
  for (const std::string& name : config_.fallback_backends) {
    if (Device* fallback = find(name)) {
      preferences_.fallbacks.push_back(fallback);
    }
  }
  for (const auto& [op, name] : config_.operations) {
    preferences_.operations[op] = find(name);
  }
  for (const PluginFile& plugin : plugins_) {
    if (plugin.rejection.empty()) {
      Device& first = device(plugin);
      (first.has_own_memory() ? preferences_.with_own_memory : preferences_.on_host)
          .push_back(&first);
    }
  }
  const auto priority = [](const Device* candidate) { return candidate->table().priority; };
  std::ranges::stable_sort(preferences_.on_host, std::greater{}, priority);
  std::ranges::stable_sort(preferences_.with_own_memory, std::greater{}, priority);
}

Device* Host::find(std::string_view name) {
  const BackendName resolved = resolve_backend(name, installed_, config_);
  if (resolved.backend == "auto") {
    return nullptr;
  }
  return &device(plugin_named(resolved.backend), resolved.device);
}

Device* Host::find_available(std::string_view op, std::string_view name) {
  Device* found = find(name);
  if (found != nullptr && !found->available()) {
    fail<PluginError>("{}: {} is unavailable: {}", op, found->backend(), found->problem());
  }
  return found;
}

const PluginFile& Host::plugin_named(const std::string& name) {
  const PluginFile* rejected = nullptr;
  for (const PluginFile& plugin : plugins_) {
    if (plugin.name == name && plugin.rejection.empty()) {
      return plugin;
    }
    rejected = plugin.name == name && rejected == nullptr ? &plugin : rejected;
  }
  if (rejected != nullptr) {
    return *rejected;
  }
  const std::lock_guard lock(mutex_);
  const auto known = std::ranges::find(missing_, name, &PluginFile::name);
  if (known != missing_.end()) {
    return *known;
  }
  return missing_.emplace_back(PluginFile{name, "", "no such plugin is installed", {}});
}

Device& Host::device(const PluginFile& plugin, std::optional<int> index) {
  DeviceSettings settings;
  settings.threads = common_.threads;
  const bool is_named = configured_.backend == plugin.name;
  if (is_named || configured_.backend == "auto") {
    settings.params = config_.params;
    settings.memory_limit = common_.memory_limit;
    // Under `auto` an index picks among GPUs, and must not put the CPU out of reach.
    if (is_named || plugin.table.memory == TENON_MEMORY_OWN) {
      settings.index = configured_.device.value_or(common_.device.value_or(0));
    }
  }
  settings.index = index.value_or(settings.index);
  const std::lock_guard lock(mutex_);
  return devices_.try_emplace({&plugin, settings.index}, plugin, settings, config_).first->second;
}

std::vector<Device*> Host::devices() {
  const std::lock_guard lock(mutex_);
  std::vector<Device*> all;
  all.reserve(devices_.size());
  for (auto& [key, known] : devices_) {
    all.push_back(&known);
  }
  return all;
}

}  // namespace tenon::core
