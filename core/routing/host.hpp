// What a Runtime is: its configuration, plugins and devices.
#pragma once

#include <atomic>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <tenon/config.hpp>
#include <vector>

#include "config/names.hpp"
#include "config/params.hpp"
#include "plugins/device.hpp"
#include "routing/reporter.hpp"

namespace tenon::core {

class Costs;

/// The plugins as of one scan, and the devices that the configuration names among them.
struct Preferences {
  std::vector<const PluginFile*> plugins;  ///< Ends with `reference`.
  std::vector<InstalledBackend> installed;
  std::map<std::string, const tenon_named_op*, std::less<>> named_ops;

  std::string selected;  ///< What `named` was called.

  // Null stands for `auto`.
  Device* named = nullptr;
  Device* preferred = nullptr;
  std::vector<Device*> fallbacks;
  std::map<std::string, Device*, std::less<>> operations;

  // What `auto` chooses among, each by priority.
  std::vector<Device*> on_host;  ///< Ends with `reference`.
  std::vector<Device*> with_own_memory;

  std::shared_ptr<Costs> costs;  ///< From the profile, if one applies.
  // With fewer elements, all on the host, `auto` keeps these there with no further thought.
  std::int64_t maps_stay_below = 0;
  std::int64_t calls_stay_below = 0;

  [[nodiscard]] Device& reference() const { return *on_host.back(); }
};

class Host : public std::enable_shared_from_this<Host> {
 public:
  /// Throws ConfigError.
  explicit Host(Config config);

  [[nodiscard]] const Config& config() const { return config_; }
  /// The latest. It stays valid as long as the host, so calls read it without a lock.
  [[nodiscard]] const Preferences& preferences() const {
    return *preferences_.load(std::memory_order_acquire);
  }
  [[nodiscard]] int threads() const { return common_.threads; }
  Reporter& reporter() { return reporter_; }

  void rescan();
  /// Runtime::select_backend.
  void select(std::string_view name);

  /// By name, alias or device, without opening it; null for "auto". Throws ConfigError.
  Device* find(std::string_view name) { return find(name, preferences()); }
  /// The same, but it must work. Throws PluginError if not.
  Device* find_available(std::string_view op, std::string_view name);
  /// By default the one that `params.device` chooses.
  Device& device(const PluginFile& plugin, std::optional<int> index = {});
  /// Those that have been asked for so far.
  std::vector<Device*> devices();

 private:
  Device* find(std::string_view name, const Preferences& scan);
  const PluginFile& plugin_named(const std::string& name, const Preferences& scan);
  const PluginFile& keep(const PluginFile& plugin);
  Preferences list(const std::vector<PluginFile>& files);
  void publish(Preferences scan, std::string_view selected);
  void set_limits(Preferences& scan) const;
  void resolve_queues(const Preferences& scan);
  DeviceSettings settings_for(const PluginFile& plugin, std::optional<int> index);

  Config config_;
  Reporter reporter_;
  CommonParams common_;
  BackendName configured_;
  BackendName preferred_;
  std::vector<std::pair<BackendName, void*>> native_queues_;
  std::optional<Trace> trace_;

  std::mutex scan_mutex_;
  std::deque<Preferences> scans_;
  std::atomic<const Preferences*> preferences_{nullptr};

  std::mutex mutex_;
  std::deque<PluginFile> files_;  ///< With stand-ins for backends that are known but not installed.
  std::map<std::pair<const PluginFile*, int>, Device> devices_;
};

}  // namespace tenon::core
