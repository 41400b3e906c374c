#include "contract/sharing.hpp"

#include <algorithm>
#include <cstring>

#include "contract/content.hpp"
#include "support/errors.hpp"

namespace tenon::check {
namespace {

constexpr std::int64_t shared_bytes = 1 << 20;
/// Enough to keep a queue busy for a moment.
constexpr int queued_writes = 8;

/// With null for all that the plugin lacks.
tenon_native_table native_table(const tenon_plugin& table) {
  tenon_native_table native{};
  if (table.extension == nullptr) {
    return native;
  }
  if (table.extension("no-such-extension") != nullptr) {
    throw PluginError("extension gave a table for an unknown name");
  }
  if (const auto* given = static_cast<const tenon_native_table*>(table.extension("native"))) {
    if (!TENON_HAS(tenon_native_table, given, address)) {
      core::fail<PluginError>("the extension native has a struct_size of {}", given->struct_size);
    }
    std::memcpy(&native, given, std::min<std::size_t>(given->struct_size, sizeof native));
  }
  return native;
}

/// Holds later work on `waiting` back until the work so far on `working` is done. The event is
/// released at once, as it may be before it is reached.
void wait_by_event(const Device& working, const Device& waiting) {
  const tenon_plugin& table = working.table;
  void* event = nullptr;
  require("record_event",
          [&](tenon_error* error) { return table.record_event(working.handle, &event, error); });
  const std::shared_ptr<void> owner(event,
                                    [&](void* held) { table.release_event(working.handle, held); });
  require("wait_event",
          [&](tenon_error* error) { return table.wait_event(waiting.handle, event, error); });
}

void check_event_slots(const Device& device) {
  if (device.table.wait_event == nullptr || device.table.release_event == nullptr) {
    throw PluginError("it has record_event, but not both wait_event and release_event");
  }
  const Peer peer(device);
  wait_by_event(device, device);
  wait_by_event(device, peer);
  wait_by_event(peer, device);
  peer.synchronize();
  device.synchronize();
}

/// A buffer of the device, which others adopt by its address.
class Shared {
 public:
  Shared(const Device& owner, const tenon_native_table& native)
      : owner_(owner),
        size_(std::min(shared_bytes, owner.declared.max_buffer_bytes)),
        buffer_(owner.allocate(size_)) {
    owner.write(buffer_.get(), 0, noise(size_));
    owner.synchronize();
    address_ = native.address(owner.handle, buffer_.get());
  }

  void check_adoption() const {
    const std::int64_t in_use = owner_.bytes_in_use();
    Buffer adopted = adopt(owner_);
    expect_content(owner_, adopted, 0, noise(size_), "asarray did not give what is at the address");
    const Bytes changed = noise(size_, 1);
    owner_.write(adopted.get(), 0, changed);
    expect_content(owner_, buffer_, 0, changed, "asarray made a copy");

    adopted.reset();
    owner_.synchronize();
    if (owner_.bytes_in_use() < in_use) {
      throw PluginError("releasing adopted memory lowered bytes_in_use");
    }
    // A pool that has taken the memory for its own is likely to hand it out next.
    const Buffer next = owner_.allocate(size_);
    owner_.write(next.get(), 0, noise(size_));
    expect_content(owner_, buffer_, 0, changed, "release freed memory that asarray had adopted");
  }

  /// Whether `peer` sees all that the owner had queued before `hold_back`.
  void check_order(const Device& peer, std::string_view slot,
                   const std::function<void()>& hold_back) const {
    const Bytes earlier = noise(size_, 2);
    const Bytes last = noise(size_, 3);
    owner_.write(buffer_.get(), 0, earlier);
    owner_.synchronize();
    const Buffer adopted = adopt(peer);
    for (int write = 1; write <= queued_writes; ++write) {
      owner_.write(buffer_.get(), 0, write < queued_writes ? earlier : last);
    }
    hold_back();
    expect_content(peer, adopted, 0, last,
                   fmt::format("{} did not hold a queue back until another's work was done", slot));
  }

 private:
  [[nodiscard]] Buffer adopt(const Device& device) const {
    void* handle = nullptr;
    require("asarray", [&](tenon_error* error) {
      return device.table.asarray(device.handle, address_, size_, &handle, error);
    });
    return {handle, [&device, size = size_](void* held) {
              device.table.release(device.handle, held, size);
            }};
  }

  const Device& owner_;
  std::size_t size_;
  Buffer buffer_;
  void* address_ = nullptr;
};

void check_orders(const Device& device, const tenon_native_table& native, const Shared& shared) {
  const Peer peer(device);
  if (device.table.record_event != nullptr) {
    shared.check_order(peer, "wait_event", [&] { wait_by_event(device, peer); });
  }
  const auto check_native = [&](std::string_view name, auto slot, const Device& caller,
                                const Device& other) {
    if (slot != nullptr && native.queue != nullptr) {
      shared.check_order(peer, name, [&] {
        require(name, [&](tenon_error* error) {
          return slot(caller.handle, native.queue(other.handle), error);
        });
      });
    }
  };
  check_native("hand_over", native.hand_over, device, peer);
  check_native("take_over", native.take_over, peer, device);
}

}  // namespace

std::vector<std::string> check_sharing(const Device& device) {
  const tenon_plugin& table = device.table;
  const tenon_native_table native = native_table(table);
  if (table.record_event != nullptr) {
    check_event_slots(device);
  }
  if (!device.has_own_memory()) {
    return {};
  }
  const bool has_hand_over = native.hand_over != nullptr || native.take_over != nullptr;
  const bool can_share = table.asarray != nullptr && native.address != nullptr;
  if (can_share) {
    const Shared shared(device, native);
    shared.check_adoption();
    check_orders(device, native, shared);
    device.synchronize();
  }
  std::vector<std::string> unchecked;
  const auto note = [&](bool has_slot, bool is_checked, std::string_view what) {
    if (has_slot && !is_checked) {
      unchecked.emplace_back(what);
    }
  };
  note(table.asarray != nullptr, can_share, "asarray, which takes the native address");
  note(table.record_event != nullptr, can_share,
       "the order of events, which takes asarray and the native address");
  note(has_hand_over, can_share && native.queue != nullptr,
       "hand_over and take_over, which take asarray and the native address and queue");
  return unchecked;
}

}  // namespace tenon::check
