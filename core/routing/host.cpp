#include "routing/host.hpp"

#include <algorithm>
#include <cstdio>
#include <limits>

#include "config/values.hpp"
#include "reference/reference.hpp"
#include "routing/costs.hpp"
#include "routing/op_names.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace tenon::core {
namespace {

/// With a log, and without what sealing rules out.
Config in_force(Config config) {
  if (config.sealed) {
    config.builtin_plugin_folder = false;
    config.probe = false;
    config.cache_dir.clear();
    config.trace_file.clear();
  }
  if (!config.log) {
    const LogLevel least = config.log_routing ? LogLevel::info : LogLevel::warning;
    config.log = [least, is_silent = config.sealed](LogLevel level, std::string_view message) {
      constexpr std::array words{"", "", "warning: ", "error: "};
      if (level >= least && !is_silent) {
        const char* word = words[static_cast<std::size_t>(level)];
        std::fputs(fmt::format("tenon: {}{}\n", word, printable_lines(message)).c_str(), stderr);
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
  if (!plugin.rejection.empty()) {
    return {.name = plugin.name, .is_rejected = true};
  }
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
  preferred_ = resolve_backend(config_.preferred_backend, scan.installed, config_);
  resolve_queues(scan);
  if (!config_.trace_file.empty()) {
    trace_.emplace(config_);
  }
  publish(std::move(scan), config_.backend);
}

void Host::resolve_queues(const Preferences& scan) {
  for (const auto& entry : config_.native_queues) {
    located("native_queues", entry.first, [&] {
      const BackendName name = resolve_backend(entry.first, scan.installed, config_);
      if (name.backend == "auto") {
        throw ConfigError("expected a device, such as cuda:0");
      }
      native_queues_.emplace_back(name, entry.second);
    });
  }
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
    publish(std::move(scan), preferences().selected);
  }
}

void Host::select(std::string_view name) {
  const std::lock_guard lock(scan_mutex_);
  const Preferences& now = preferences();
  // Each is kept for as long as the host, so switching back and forth must not make more.
  const auto earlier = std::ranges::find_if(scans_, [&](const Preferences& scan) {
    return scan.selected == name && scan.plugins == now.plugins;
  });
  if (earlier != scans_.end()) {
    preferences_.store(&*earlier, std::memory_order_release);
  } else {
    publish({.plugins = now.plugins, .installed = now.installed, .named_ops = now.named_ops}, name);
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
    scan.installed.push_back(describe(*plugin));
    for (const tenon_named_op* op : named_ops(plugin->table)) {
      scan.named_ops.emplace(op->name, op);
    }
  }
  return scan;
}

void Host::publish(Preferences scan, std::string_view selected) {
  scan.selected = selected;
  scan.named = find(selected, scan);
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
  set_limits(scan);
  preferences_.store(&scans_.emplace_back(std::move(scan)), std::memory_order_release);
}

void Host::set_limits(Preferences& scan) const {
  scan.maps_stay_below = scan.calls_stay_below = config_.small_tensor_threshold;
  if (scan.preferred != nullptr) {
    return;
  }
  if (scan.with_own_memory.empty()) {
    scan.maps_stay_below = std::numeric_limits<std::int64_t>::max();
    return;
  }
  scan.costs = scan.named == nullptr ? Costs::load(config_, scan, threads()) : nullptr;
  if (scan.costs != nullptr) {
    scan.maps_stay_below = scan.costs->fewest_elements(Family::reduction);
    scan.calls_stay_below = scan.costs->fewest_elements(Family::decomposition);
  } else {
    scan.maps_stay_below = std::max(config_.small_tensor_threshold, config_.large_tensor_threshold);
  }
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

DeviceSettings Host::settings_for(const PluginFile& plugin, std::optional<int> index) {
  DeviceSettings settings{.threads = common_.threads, .trace = trace_ ? &*trace_ : nullptr};
  const bool is_named = configured_.backend == plugin.name;
  if (is_named || configured_.backend == "auto") {
    settings.params = config_.params;
    settings.flags = common_.flags;
    // Under `auto` an index picks among GPUs, and must not put the CPU out of reach. Nor must the
    // limit that is meant for a GPU, whose overflow the CPU takes.
    const bool is_meant = is_named || plugin.table.memory == TENON_MEMORY_OWN;
    settings.index = is_meant ? configured_.device.value_or(common_.device.value_or(0)) : 0;
    settings.memory_limit =
        is_meant || preferred_.backend == plugin.name ? common_.memory_limit : 0;
  }
  const int usual_index = std::exchange(settings.index, index.value_or(settings.index));
  for (const auto& [name, queue] : native_queues_) {
    if (name.backend == plugin.name && name.device.value_or(usual_index) == settings.index) {
      settings.native_queue = queue;
    }
  }
  return settings;
}

Device& Host::device(const PluginFile& plugin, std::optional<int> index) {
  const DeviceSettings settings = settings_for(plugin, index);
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
