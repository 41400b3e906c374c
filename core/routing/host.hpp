// What a Runtime is: its configuration, plugins and devices.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <tenon/config.hpp>
#include <vector>

#include "config/names.hpp"
#include "config/params.hpp"
#include "plugins/device.hpp"
#include "routing/reporter.hpp"

namespace tenon::core {

/// The devices that the configuration names. Null stands for `auto`.
struct Preferences {
  Device* named = nullptr;
  Device* preferred = nullptr;
  std::vector<Device*> fallbacks;
  std::map<std::string, Device*, std::less<>> operations;

  // What `auto` chooses among, each by priority.
  std::vector<Device*> on_host;  ///< Ends with `reference`.
  std::vector<Device*> with_own_memory;

  [[nodiscard]] Device& reference() const { return *on_host.back(); }
};

class Host : public std::enable_shared_from_this<Host> {
 public:
  /// Throws ConfigError.
  explicit Host(Config config);

  [[nodiscard]] const Config& config() const { return config_; }
  [[nodiscard]] const Preferences& preferences() const { return preferences_; }
  [[nodiscard]] const std::vector<PluginFile>& plugins() const { return plugins_; }
  Reporter& reporter() { return reporter_; }

  /// By name, alias or device, without opening it; null for "auto". Throws ConfigError.
  Device* find(std::string_view name);
  /// The same, but it must work. Throws PluginError if not.
  Device* find_available(std::string_view op, std::string_view name);
  /// By default the one that `params.device` chooses.
  Device& device(const PluginFile& plugin, std::optional<int> index = {});
  /// Those that have been asked for so far.
  std::vector<Device*> devices();

 private:
  const PluginFile& plugin_named(const std::string& name);
  void read_preferences();

  Config config_;
  Reporter reporter_;
  CommonParams common_;
  std::vector<PluginFile> plugins_;  ///< Ends with `reference`.
  std::vector<InstalledBackend> installed_;
  BackendName configured_;
  Preferences preferences_;

  std::mutex mutex_;
  std::deque<PluginFile> missing_;  ///< Stand-ins for backends that are known but not installed.
  std::map<std::pair<const PluginFile*, int>, Device> devices_;
};

}  // namespace tenon::core
