// The bytes that views share, and the places where they are at the moment.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <mutex>
#include <vector>

#include "plugins/buffer.hpp"
#include "plugins/device.hpp"

namespace tenon::core {

class Host;
struct Deferred;

/// A value may have a copy on the host and one on each device. Copies are made as they are needed,
/// and a write leaves only its own copy current. A null Device means the host.
class Storage {
 public:
  /// Allocates nothing yet.
  Storage(std::shared_ptr<Host> host, std::int64_t bytes) : host_(std::move(host)), bytes_(bytes) {}

  [[nodiscard]] Host& host() const { return *host_; }
  [[nodiscard]] const std::shared_ptr<Host>& shared_host() const { return host_; }
  [[nodiscard]] std::int64_t bytes() const { return bytes_; }

  /// The value where `device` can reach it: an address on the host, or the device's handle.
  void* for_reading(Device* device) {
    return uses_host(device) && is_on_host() ? on_host_.get() : fetch(device, false);
  }
  /// The same, after which the other copies are out of date.
  void* for_writing(Device* device) { return fetch(device, true); }
  /// The same for a storage that is new, and that no other thread can reach.
  void* for_first_write(Device* device);
  /// Called after a kernel has written: lent memory has to show the new value at once.
  void finish_write(Device& device);
  /// Forgets a first write that did not succeed.
  void discard();

  /// While held, no copy of the value is made or put out of date by another thread. Copies are of
  /// the whole, so where there can be several, even writes to different parts must take turns.
  [[nodiscard]] std::unique_lock<std::recursive_mutex> hold() { return std::unique_lock(mutex_); }
  /// The host's copy, which has been current. Unlike `for_reading`, it never waits.
  [[nodiscard]] void* host_copy() const { return on_host_.get(); }

  /// Takes a buffer that already holds the value, in a storage that is new.
  void adopt(Device* device, Buffer buffer);

  [[nodiscard]] bool is_on_host() const { return host_is_current_.load(std::memory_order_acquire); }
  /// The device that holds, or will hold, the only current copy; otherwise null.
  [[nodiscard]] Device* resident();
  /// The address of the host's copy, current or not; null if there is none.
  [[nodiscard]] const void* host_address();

  /// While it is lent, the caller may change the host's copy at any time.
  void lend();
  void end_loan() { --loans_; }
  [[nodiscard]] bool is_lent() const { return loans_ != 0; }

  /// tenon_view::version.
  std::uint64_t version();

  /// Notes a deferred value that reads this one. False if this is lent, and so cannot be read late.
  bool add_reader(const std::shared_ptr<Storage>& reader);
  /// Those that have not been computed yet.
  std::vector<std::shared_ptr<Storage>> waiting_readers();
  [[nodiscard]] bool may_have_readers() const { return may_have_readers_; }

  /// The backend that computed the value, or that it was made for.
  std::atomic<Device*> origin{nullptr};

  // The value itself may be yet to come. core/fusion looks after these.
  enum class State { ready, deferred, failed };
  std::atomic<State> state{State::ready};
  std::mutex value_mutex;  ///< Guards the two below, and is held while the value is computed.
  std::shared_ptr<Deferred> deferred;
  std::exception_ptr failure;

 private:
  struct Replica {
    Device* device;
    Buffer buffer;
    bool is_current;
  };

  static bool uses_host(const Device* device) {
    return device == nullptr || !device->has_own_memory();
  }

  void* fetch(Device* device, bool writing);
  void allocate_on_host(Device* device);
  void update_host(Device* device);
  Replica& update_replica(Device& device);
  Replica* current_replica();
  void outdate_replicas();
  void count_transfer(Device& device) const;
  void drop_finished_readers();

  std::shared_ptr<Host> host_;  // First, so that the devices outlive the buffers.
  std::int64_t bytes_;

  std::recursive_mutex mutex_;
  Buffer on_host_;
  std::vector<Replica> replicas_;
  std::vector<std::weak_ptr<Storage>> readers_;
  std::atomic<bool> host_is_current_{false};
  std::atomic<bool> may_have_readers_{false};
  std::atomic<int> loans_{0};
  std::atomic<std::uint64_t> version_{0};

  /// A tiny value lives here, which saves an allocation.
  alignas(16) std::array<std::byte, 256> tiny_;
};

}  // namespace tenon::core
