#include "routing/host.hpp"

#include <algorithm>
#include <cstdio>

#include "reference/reference.hpp"
#include "routing/op_names.hpp"
#include "support/errors.hpp"

namespace tenon::core {
namespace {

/// With a log, and without what sealing rules out.
Config in_force(Config config) {
  if (config.sealed) {
    config.builtin_plugin_folder = false;
    config.probe = false;
    config.cache_dir.clear();
  }
  if (!config.log) {
    config.log = [is_silent = config.sealed](LogLevel level, std::string_view message) {
      if (level >= LogLevel::warning && !is_silent) {
        const char* word = level == LogLevel::warning ? "warning" : "error";
        std::fputs(fmt::format("tenon: {}: {}\n", word, message).c_str(), stderr);
      }
    };
  }
  // Messages come from inside plugins and half-done calls, through which nothing may unwind.
  config.log = [log = std::move(config.log)](LogLevel level, std::string_view message) {
    try {
      log(level, message);
    } catch (...) {  // NOLINT(bugprone-empty-catch)
    }
  };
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

Host::Host(Config config) : config_(in_force(std::move(config))), reporter_(config_) {
  for (const std::string& warning : config_.warnings) {
    config_.log(LogLevel::warning, warning);
  }
  Preferences scan = list(load_plugins(config_, linked_plugins(config_)));
  std::vector<std::string_view> ops = routable_names();
  for (const auto& [name, op] : scan.named_ops) {
    ops.push_back(name);
  }
  check_config(config_, scan.installed, ops);
  common_ = read_common_params(config_.params);
  configured_ = resolve_backend(config_.backend, scan.installed, config_);
  publish(std::move(scan));
}

void Host::rescan() {
  const std::lock_guard lock(scan_mutex_);
  const std::vector<const PluginFile*>& known = preferences().plugins;
  std::vector<PluginFile> loaded;
  for (const PluginFile* plugin : std::span(known).first(known.size() - 1)) {
    if (plugin->rejection.empty()) {
      loaded.push_back(*plugin);
    }
  }
  Preferences scan = list(load_plugins(config_, std::move(loaded)));
  if (scan.plugins != known) {
    publish(std::move(scan));
  }
}

const PluginFile& Host::keep(const PluginFile& plugin) {
  const std::lock_guard lock(mutex_);
  const auto known = std::ranges::find_if(files_, [&](const PluginFile& file) {
    return file.name == plugin.name && file.path == plugin.path &&
           file.rejection == plugin.rejection;
  });
  return known != files_.end() ? *known : files_.emplace_back(plugin);
}

Preferences Host::list(const std::vector<PluginFile>& files) {
  Preferences scan;
  for (const PluginFile& file : files) {
    scan.plugins.push_back(&keep(file));
  }
  scan.plugins.push_back(&keep({"reference", "", "", reference::table()}));
  for (const PluginFile* plugin : scan.plugins) {
    if (plugin->rejection.empty()) {
      scan.installed.push_back(describe(*plugin));
    }
    for (const tenon_named_op* op : named_ops(plugin->table)) {
      scan.named_ops.emplace(op->name, op);
    }
  }
  return scan;
}

void Host::publish(Preferences scan) {
  scan.named = find(config_.backend, scan);
  scan.preferred = find(config_.preferred_backend, scan);
  for (const std::string& name : config_.fallback_backends) {
    if (Device* fallback = find(name, scan)) {
      scan.fallbacks.push_back(fallback);
    }
  }
  for (const auto& [op, name] : config_.operations) {
    scan.operations[op] = find(name, scan);
  }
  for (const PluginFile* plugin : scan.plugins) {
    if (plugin->rejection.empty()) {
      Device& first = device(*plugin);
      (first.has_own_memory() ? scan.with_own_memory : scan.on_host).push_back(&first);
    }
  }
  const auto priority = [](const Device* candidate) { return candidate->table().priority; };
  std::ranges::stable_sort(scan.on_host, std::greater{}, priority);
  std::ranges::stable_sort(scan.with_own_memory, std::greater{}, priority);
  preferences_.store(&scans_.emplace_back(std::move(scan)), std::memory_order_release);
}

Device* Host::find(std::string_view name, const Preferences& scan) {
  const BackendName resolved = resolve_backend(name, scan.installed, config_);
  if (resolved.backend == "auto") {
    return nullptr;
  }
  return &device(plugin_named(resolved.backend, scan), resolved.device);
}

Device* Host::find_available(std::string_view op, std::string_view name) {
  Device* found = find(name);
  if (found != nullptr && !found->available()) {
    fail<PluginError>("{}: {} is unavailable: {}", op, found->backend(), found->problem());
  }
  return found;
}

const PluginFile& Host::plugin_named(const std::string& name, const Preferences& scan) {
  const PluginFile* rejected = nullptr;
  for (const PluginFile* plugin : scan.plugins) {
    if (plugin->name == name && plugin->rejection.empty()) {
      return *plugin;
    }
    rejected = plugin->name == name && rejected == nullptr ? plugin : rejected;
  }
  return rejected != nullptr ? *rejected : keep({name, "", "no such plugin is installed", {}});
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
