// One device of one plugin, opened at first need: the C table, with statuses turned into errors.
#pragma once

#include <tenon/plugin.h>

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <tenon/config.hpp>
#include <unordered_map>

#include "plugins/capabilities.hpp"
#include "plugins/loader.hpp"

namespace tenon::core {

struct DeviceSettings {
  int index = 0;
  int threads = 1;
  std::uint64_t memory_limit = 0;
  std::map<std::string, std::string> params;
};

/// A count that any thread may add to.
class Counter {
 public:
  void add(std::int64_t amount = 1) { value_.fetch_add(amount, std::memory_order_relaxed); }
  void reset() { value_ = 0; }
  [[nodiscard]] std::int64_t get() const { return value_; }

 private:
  std::atomic<std::int64_t> value_{0};
};

struct Counters {
  Counter calls, fused_ops, fallbacks, transfers, transferred_bytes, allocations, allocated_bytes;

  void reset() {
    for (Counter* counter : {&calls, &fused_ops, &fallbacks, &transfers, &transferred_bytes,
                             &allocations, &allocated_bytes}) {
      counter->reset();
    }
  }
};

/// An empty message for a slot to fill in. Only its first byte is cleared: calls are that short.
class Message {
 public:
  Message() {
    error_.struct_size = sizeof error_;
    error_.message[0] = '\0';
  }
  operator tenon_error*() { return &error_; }
  [[nodiscard]] std::string text() const;

 private:
  tenon_error error_;
};

/// "cpu", "cuda", ...: what comes before the index in a device's name.
std::string device_prefix(const PluginFile& plugin);

class Device {
 public:
  /// `plugin` and `config` outlive this. A rejected plugin gives a device that is never available.
  Device(const PluginFile& plugin, DeviceSettings settings, const Config& config);
  ~Device();
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;

  [[nodiscard]] const std::string& backend() const { return plugin_.name; }
  [[nodiscard]] const tenon_plugin& table() const { return plugin_.table; }
  [[nodiscard]] int index() const { return settings_.index; }
  [[nodiscard]] bool has_own_memory() const { return table().memory == TENON_MEMORY_OWN; }
  [[nodiscard]] bool has(tenon_slot slot) const {
    return table().*kernel_slots[slot].kernel != nullptr;
  }
  [[nodiscard]] bool is_open() const { return state_ == State::open; }

  /// Opens it if that has not been tried. Throws ConfigError if the plugin refuses a param.
  bool available() { return is_open() || try_to_open(); }
  /// Whether the plugin itself is at fault, and not the machine.
  [[nodiscard]] bool is_rejected() const { return state_ == State::rejected; }
  /// Why `available` said no.
  [[nodiscard]] const std::string& problem() const { return problem_; }
  [[nodiscard]] const std::string& name();

  // The rest need an available device.

  [[nodiscard]] const Declaration& declared() const { return declared_; }
  [[nodiscard]] void* handle() const { return handle_; }

  /// What the plugin's `supports` says, remembered: empty for yes, else its reason.
  std::string ask(const tenon_call& call);

  tenon_status run(const tenon_call& call, Message& message) {
    return (table().*kernel_slots[call.slot].kernel)(handle_, &call, message);
  }
  void synchronize();

  /// Throws the error that belongs to a status other than TENON_OK.
  void check(tenon_status status, std::string_view doing, const Message& message) const;

  Counters counters;

 private:
  enum class State { closed, open, unavailable, rejected, misconfigured };

  bool try_to_open();
  State open();
  State give_up(State state, std::string problem);

  const PluginFile& plugin_;
  DeviceSettings settings_;
  const Config& config_;
  std::string cache_dir_;
  tenon_open_args args_{};

  std::once_flag opening_;
  std::atomic<State> state_{State::closed};
  std::string problem_;
  std::string name_;
  void* handle_ = nullptr;
  bool must_close_ = false;
  Declaration declared_;

  std::mutex answers_mutex_;
  std::unordered_map<std::string, std::string> answers_;
};

}  // namespace tenon::core
