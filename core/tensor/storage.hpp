// The bytes that views share, and the places where they are at the moment.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "plugins/buffer.hpp"
#include "plugins/device.hpp"
#include "tensor/history.hpp"
#include "tensor/spares.hpp"

namespace tenon::core {

class Host;
struct Deferred;

struct ByteRange {
  std::int64_t first;
  std::int64_t end;

  [[nodiscard]] std::int64_t bytes() const { return end - first; }
};

/// A value may have a copy on the host and one on each device. Copies are made as they are needed,
/// a Write leaves only its own copy current, and a device's copy is freed once it is not. A null
/// Device means the host, and so does one without memory of its own.
class Storage {
  struct Release {
    void operator()(Storage* storage) const;
  };

 public:
  /// While held, no other thread makes, outdates or evicts a copy. Take several in order of
  /// address.
  using Hold = std::unique_ptr<Storage, Release>;

  /// Allocates nothing yet.
  Storage(HostReference host, std::int64_t bytes) : host_(std::move(host)), bytes_(bytes) {}
  ~Storage() {
    if (has_been_on_device_) {
      discard();
    }
  }
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;

  [[nodiscard]] Host& host() const { return *host_.get(); }
  [[nodiscard]] const std::shared_ptr<Host>& shared_host() const { return host_.get(); }
  [[nodiscard]] std::int64_t bytes() const { return bytes_; }

  [[nodiscard]] Hold hold();

  /// The value where `device` can reach it: an address on the host, or the device's handle, which
  /// lasts while the storage is held.
  void* for_reading(Device* device) {
    return uses_host(device) && is_on_host() ? on_host_.get() : fetch(device);
  }
  /// The same for writing to a storage that is new, and that no other thread can reach.
  void* for_first_write(Device* device) {
    if (!uses_host(device)) {
      return fetch(device);
    }
    allocate_on_host(device);
    host_is_current_.store(true, std::memory_order_release);
    return on_host_.get();
  }
  /// The host's copy, which has been current. Unlike `for_reading`, it never waits.
  [[nodiscard]] void* host_copy() const { return on_host_.get(); }
  /// Takes a buffer that already holds the value, in a storage that is new.
  void adopt(Device* device, Buffer buffer);
  /// The same for the caller's host memory, which is lent for as long as the storage lives.
  void adopt_lent(Buffer buffer);
  /// Forgets a first write that did not succeed.
  void discard();
  /// After a write that failed half way: reading is an error until all of it is overwritten. Lent
  /// memory stays as it is.
  void spoil(std::string_view cause);

  /// Whether so many bytes are a small part of a large whole.
  [[nodiscard]] bool is_sliver(std::int64_t part) const {
    return bytes_ > latency_in_bytes && part <= bytes_ / 4;
  }
  /// Whether to move only this part for `device`: until the parts have cost as much as the whole.
  bool claim_part(ByteRange part, Device* device);
  /// From wherever the value is, without making a copy of the rest.
  void copy_out(ByteRange part, void* target);

  [[nodiscard]] bool is_on_host() const { return host_is_current_.load(std::memory_order_acquire); }
  /// Whether the value is computed, and on the host.
  [[nodiscard]] bool is_at_hand() const { return state == State::ready && is_on_host(); }
  /// A device that has, or will have, the value in its own memory; otherwise null.
  [[nodiscard]] Device* holder() const {
    Device* device = state == State::deferred ? origin.load() : static_cast<Device*>(holder_);
    return uses_host(device) ? nullptr : device;
  }
  /// The same, but null if the host has the value too.
  [[nodiscard]] Device* resident() const { return is_on_host() ? nullptr : holder(); }

  /// Moves values that no call is using to the host, longest idle first, until `bytes` of the
  /// device are free or none is left. False if that freed nothing.
  static bool evict(Device& device, std::int64_t bytes);

  /// Lends the copy on `device`, and returns it. Until the last loan ends that copy is the value's
  /// home, which outsiders may read and change at any time: it is never evicted, no other copy is
  /// reused, and a write elsewhere is copied to it at once. If the home is a device, the host's
  /// copy may be lent as well, and changes cross over whenever Tenon uses the value. Any other
  /// second place is a ValueError.
  void* lend(Device* device = nullptr);
  void end_loan(Device* device = nullptr) noexcept;
  [[nodiscard]] bool is_lent() const { return loans_ != 0; }
  /// The device whose copy is lent; otherwise null.
  [[nodiscard]] Device* home() const { return home_; }
  /// Of the host's copy, or of that on the home, which has the extension "native". 0 if none.
  [[nodiscard]] std::intptr_t address(Device* device);

  /// tenon_view::version.
  std::uint64_t version();

  /// Differs from an earlier answer if the value has been written to since. What an outsider
  /// writes counts too, if there were `savers` when the loan began.
  std::uint64_t changes();
  /// The tensors of it that are saved for a backward pass.
  std::atomic<int> savers{0};

  /// Notes a deferred value that reads this one. False if this is lent, and so cannot be read late.
  bool add_reader(const std::shared_ptr<Storage>& reader);
  /// Those that have not been computed yet.
  std::vector<std::shared_ptr<Storage>> waiting_readers();
  [[nodiscard]] bool may_have_readers() const { return may_have_readers_; }

  /// The backend that computed the value, or that it was made for.
  std::atomic<Device*> origin{nullptr};
  History history;

  // The value itself may be yet to come. core/fusion looks after these.
  enum class State { ready, deferred, failed };
  std::atomic<State> state{State::ready};
  std::mutex value_mutex;  ///< Guards the two below, and is held while the value is computed.
  std::shared_ptr<Deferred> deferred;
  std::exception_ptr failure;

 private:
  friend class Write;

  /// What a transfer moves in the time that it takes to start one.
  static constexpr std::int64_t latency_in_bytes = 64 << 10;

  struct Replica {
    Device* device;
    Buffer buffer;
    bool is_current;
    std::list<Storage*>::iterator place;  ///< Among the device's residents.
  };

  /// Loans of the host's copy while the home is a device.
  struct Guests {
    int count = 0;
    std::vector<std::byte> seen;  ///< The host's copy, as it last agreed with the home.
  };

  static bool uses_host(const Device* device) {
    return device == nullptr || !device->has_own_memory();
  }

  void* fetch(Device* device);
  void allocate_on_host(Device* device) {
    if (bytes_ == 0 || (bytes_ <= std::ssize(tiny_) &&
                        (device == nullptr || device->declared().alignment <= 16))) {
      on_host_.borrow(tiny_.data());
    } else {
      allocate_buffer(device);
    }
  }
  void allocate_buffer(Device* device);
  void update_host(Device* device);
  void download(ByteRange part, void* target);
  Replica& update_replica(Device& device);
  Replica* find_replica(const Device* device);
  Replica* current_replica();
  void make_only_copy(const Device* device);
  bool join_writers();
  void wait_for_writers() const;

  Replica& replica_on(Device& device);
  Replica& add_replica(Device& device, Buffer buffer);
  void free_stale_replicas();
  static Hold claim_idle(Device& device);
  static void drop_spare_copies(Device& device);

  void take_guests_changes();
  void show_guests();
  void drop_finished_readers();
  void note_change() { changes_ = changes_ + 1; }
  [[nodiscard]] std::size_t fingerprint() const;
  void look_for_outside_changes();

  HostReference host_;  // First, so that the devices outlive the buffers.
  std::int64_t bytes_;

  std::recursive_mutex mutex_;
  int holds_ = 0;
  std::atomic<bool> has_been_on_device_{false};
  std::atomic<bool> host_is_current_{false};
  std::atomic<bool> may_have_readers_{false};
  std::atomic<int> loans_{0};
  std::atomic<int> writers_{0};  ///< Kernels that write to the host's copy without holding it.
  Buffer on_host_;
  std::vector<Replica> replicas_;
  Hint<Device*> holder_;
  Hint<Device*> home_;
  std::unique_ptr<Guests> guests_;
  std::exception_ptr spoilt_by_;
  std::int64_t moved_in_parts_ = 0;
  std::vector<std::weak_ptr<Storage>> readers_;
  std::atomic<std::uint64_t> version_{0};
  Hint<std::uint64_t> changes_;
  std::optional<std::size_t> lent_fingerprint_;

  /// A tiny value lives here, which saves an allocation.
  alignas(16) std::array<std::byte, 256> tiny_;
};

/// From the thread's spares.
std::shared_ptr<Storage> new_storage(HostReference host, std::int64_t bytes);

}  // namespace tenon::core
