// One device of one plugin, opened at first need: the C table, with statuses turned into errors.
#pragma once

#include <tenon/plugin.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <list>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <tenon/config.hpp>
#include <thread>
#include <unordered_map>

#include "plugins/capabilities.hpp"
#include "plugins/loader.hpp"
#include "plugins/trace.hpp"

namespace tenon::core {

class Storage;

struct DeviceSettings {
  int index = 0;
  int threads = 1;
  std::uint64_t memory_limit = 0;
  std::uint32_t flags = 0;  ///< For every call: TENON_ALLOW_*.
  void* native_queue = nullptr;
  Trace* trace = nullptr;
  std::map<std::string, std::string> params;
};

/// A count that any thread may add to. The first to do so has a part of its own, with no locked
/// write.
class Counter {
 public:
  void add(std::int64_t amount = 1) {
    if (owner_.load(std::memory_order_relaxed) == std::this_thread::get_id()) {
      owned_.store(owned_.load(std::memory_order_relaxed) + amount, std::memory_order_relaxed);
    } else {
      add_shared(amount);
    }
  }
  void reset() { shared_ = -owned_; }
  [[nodiscard]] std::int64_t get() const { return shared_ + owned_; }

 private:
  void add_shared(std::int64_t amount);

  std::atomic<std::thread::id> owner_;
  std::atomic<std::int64_t> owned_{0};
  std::atomic<std::int64_t> shared_{0};
};

struct Counters {
  std::array<Counter, kernel_slots.size()> calls;  ///< By slot.
  Counter fused_ops, fallbacks, transfers, transferred_bytes, allocations, allocated_bytes;

  void add_allocation(std::int64_t bytes) {
    allocations.add();
    allocated_bytes.add(bytes);
  }
  void reset() {
    for (Counter* counter :
         {&fused_ops, &fallbacks, &transfers, &transferred_bytes, &allocations, &allocated_bytes}) {
      counter->reset();
    }
    for (Counter& counter : calls) {
      counter.reset();
    }
  }
};

/// The storages that have a copy on a device, least recently used first. core/tensor keeps this.
struct Residents {
  std::mutex mutex;
  std::list<Storage*> storages;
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
  [[nodiscard]] bool is_untried() const { return state_ == State::closed; }
  /// It was open, and will never be available again.
  [[nodiscard]] bool is_lost() const { return state_ == State::lost; }
  /// In bytes; 0 for none.
  [[nodiscard]] std::uint64_t memory_limit() const { return settings_.memory_limit; }
  /// Null unless a timeline is being written.
  [[nodiscard]] Trace* trace() const { return settings_.trace; }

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
  std::string ask(tenon_call call);

  tenon_status run(tenon_call&& call, Message& message) {
    call.flags = settings_.flags;
    return heed((table().*kernel_slots[call.slot].kernel)(handle_, &call, message), message);
  }
  /// The same for a call that writes only to new outputs, and so may be given up half way. Throws
  /// what Config::check_interrupt does.
  tenon_status run_anew(tenon_call&& call, Message& message) {
    return interruptible_[call.slot] ? run_interruptibly(call, message)
                                     : run(std::move(call), message);
  }
  void synchronize();
  void empty_cache();

  // For a device with its own memory. These count and trace what they move.
  void upload(void* buffer, std::int64_t offset, const void* source, std::int64_t bytes);
  void download(void* target, void* buffer, std::int64_t offset, std::int64_t bytes);
  /// False if the copy has to go through the host.
  bool copy_from(Device& peer, void* buffer, void* source, std::int64_t bytes);

  /// The extension "native", or null.
  [[nodiscard]] const tenon_native_table* native() const;

  /// Throws the error that belongs to a status other than TENON_OK.
  void check(tenon_status status, std::string_view doing, const Message& message);

  Counters counters;
  Residents residents;

 private:
  enum class State { closed, open, unavailable, rejected, misconfigured, lost };

  tenon_status heed(tenon_status status, const Message& message) {
    if (status == TENON_DEVICE_LOST) {
      note_loss(message);
    }
    return status;
  }
  tenon_status run_interruptibly(const tenon_call& call, Message& message);
  void note_loss(const Message& message);
  void note_transfer(std::string_view name, std::int64_t bytes, Trace::Time start);

  bool try_to_open();
  State open();
  State give_up(State state, std::string problem);

  const PluginFile& plugin_;
  DeviceSettings settings_;
  const Config& config_;
  std::string cache_dir_;
  tenon_open_args args_{};
  SlotSet interruptible_;

  std::once_flag opening_;
  std::once_flag losing_;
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
