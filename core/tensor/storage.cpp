// Which copies are current, and bringing one up to date.
#include "tensor/storage.hpp"

#include <algorithm>
#include <cstring>
#include <thread>

#include "support/errors.hpp"

namespace tenon::core {
namespace {

/// From this size on, a refusal is believed: the system may promise what it does not have.
constexpr std::int64_t fewest_doubtful_bytes = std::int64_t{1} << 30;

/// A plugin on host memory takes any memory, so the heap stands in if its allocator fails.
Buffer from_allocator(Device& device, std::int64_t bytes) {
  try {
    return Buffer::on_device(device, bytes);
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::out_of_memory &&
        (device.memory_limit() != 0 || bytes >= fewest_doubtful_bytes)) {
      throw;
    }
    return Buffer::on_heap(bytes, 1);
  }
}

/// `allocate_shared` asks it for one type alone, which holds a storage and its counts.
template <class T>
struct StorageAllocator {
  using value_type = T;

  StorageAllocator() = default;
  template <class Other>
  StorageAllocator(const StorageAllocator<Other>& /*other*/) {}

  T* allocate(std::size_t /*one*/) {
    return static_cast<T*>(Spares::allocate(Spares::Kind::storage, sizeof(T)));
  }
  void deallocate(T* block, std::size_t /*one*/) { Spares::release(Spares::Kind::storage, block); }
  bool operator==(const StorageAllocator&) const = default;
};

}  // namespace

[[gnu::flatten]] std::shared_ptr<Storage> new_storage(HostReference host, std::int64_t bytes) {
  return std::allocate_shared<Storage>(StorageAllocator<Storage>(), std::move(host), bytes);
}

Storage::Hold Storage::hold() {
  mutex_.lock();
  ++holds_;
  return Hold(this);
}

void Storage::Release::operator()(Storage* storage) const {
  if (--storage->holds_ == 0 && !storage->replicas_.empty()) {
    storage->free_stale_replicas();
  }
  storage->mutex_.unlock();
}

void* Storage::fetch(Device* device) {
  const Hold held = hold();
  if (!uses_host(device)) {
    return update_replica(*device).buffer.get();
  }
  update_host(device);
  return on_host_.get();
}

void Storage::adopt(Device* device, Buffer buffer) {
  if (device != nullptr) {
    device->counters.add_allocation(bytes_);
  }
  if (uses_host(device)) {
    on_host_ = std::move(buffer);
    host_is_current_.store(true, std::memory_order_release);
  } else {
    const Hold held = hold();
    add_replica(*device, std::move(buffer)).is_current = true;
  }
}

void Storage::adopt_lent(Buffer buffer) {
  adopt(nullptr, std::move(buffer));
  loans_.store(1, std::memory_order_relaxed);
}

void Storage::discard() {
  const Hold held = hold();
  loans_ = 0;  // Adopted memory is lent until the storage dies.
  home_ = nullptr;
  make_only_copy(nullptr);
  host_is_current_ = false;
  on_host_ = {};
}

void Storage::spoil(std::string_view cause) {
  const Hold held = hold();
  if (!is_lent()) {
    make_only_copy(nullptr);
    host_is_current_ = false;
    spoilt_by_ = std::make_exception_ptr(PluginError(
        fmt::format("this tensor has no value, since a write to it failed half way: {}", cause)));
  }
}

void Storage::make_only_copy(const Device* device) {
  host_is_current_ = uses_host(device);
  for (Replica& replica : replicas_) {
    replica.is_current = replica.device == device;
  }
  spoilt_by_ = nullptr;
  moved_in_parts_ = 0;
}

void Storage::allocate_buffer(Device* device) {
  const std::int64_t alignment = device != nullptr ? device->declared().alignment : 1;
  const bool has_allocator = device != nullptr && device->table().empty != nullptr &&
                             device->table().release != nullptr && alignment <= 64;
  on_host_ = has_allocator ? from_allocator(*device, bytes_) : Buffer::on_heap(bytes_, alignment);
  if (device != nullptr) {
    device->counters.add_allocation(bytes_);
  }
}

void Storage::update_host(Device* device) {
  if (is_on_host()) {
    return;
  }
  if (spoilt_by_) {
    std::rethrow_exception(spoilt_by_);
  }
  if (on_host_.get() == nullptr) {
    allocate_on_host(device);
  }
  if (guests_ != nullptr) {
    take_guests_changes();
    show_guests();
  } else if (current_replica() != nullptr) {
    download({0, bytes_}, on_host_.get());
    history.note_return();
  }
  host_is_current_.store(home() == nullptr, std::memory_order_release);
}

void Storage::download(ByteRange part, void* target) {
  Replica& source = *current_replica();
  Device& device = *source.device;
  if (device.is_lost()) {
    fail<DeviceLostError>("this tensor's only copy was on {}, and {}", device.backend(),
                          device.problem());
  }
  try {
    device.download(target, source.buffer.get(), part.first, part.bytes());
  } catch (const Error&) {
    // What failed late may have been an upload, whose copy would spoil all that reads it.
    drop_spare_copies(device);
    if (is_lent() || std::ranges::count(replicas_, true, &Replica::is_current) == 1) {
      throw;
    }
    source.is_current = false;
    download(part, target);
  }
}

Storage::Replica& Storage::update_replica(Device& device) {
  if (spoilt_by_) {
    std::rethrow_exception(spoilt_by_);
  }
  take_guests_changes();
  Replica& replica = replica_on(device);
  if (replica.is_current) {
    return replica;
  }
  const Replica* peer = current_replica();
  const bool is_copied =
      peer != nullptr && !peer->device->is_lost() &&
      device.copy_from(*peer->device, replica.buffer.get(), peer->buffer.get(), bytes_);
  if (!is_copied && (peer != nullptr || is_on_host())) {
    update_host(nullptr);
    device.upload(replica.buffer.get(), 0, on_host_.get(), bytes_);
  }
  replica.is_current = true;
  history.calls_since_move = 0;
  return replica;
}

Storage::Replica* Storage::find_replica(const Device* device) {
  const auto found = std::ranges::find(replicas_, device, &Replica::device);
  return found == replicas_.end() ? nullptr : &*found;
}

/// The home if there is one, and one on a lost device only if there is no other.
Storage::Replica* Storage::current_replica() {
  if (home() != nullptr) {
    return find_replica(home());
  }
  Replica* best = nullptr;
  for (Replica& replica : replicas_) {
    if (replica.is_current && (best == nullptr || best->device->is_lost())) {
      best = &replica;
    }
  }
  return best;
}

/// Needs no hold on a value that has never left the host: whoever takes it to a device says so
/// first, and then waits for the writers.
bool Storage::join_writers() {
  if (has_been_on_device_ || !is_on_host()) {
    return false;
  }
  ++writers_;
  if (has_been_on_device_) {
    --writers_;
    return false;
  }
  return true;
}

/// Polls, so that a writer has nobody to wake. Only threads that share a tensor ever wait here.
void Storage::wait_for_writers() const {
  while (writers_ != 0) {
    std::this_thread::sleep_for(std::chrono::microseconds(20));
  }
}

bool Storage::claim_part(ByteRange part, Device* device) {
  if (!is_sliver(part.bytes()) || (uses_host(device) && is_on_host())) {
    return false;
  }
  const Hold held = hold();
  const Replica* replica = find_replica(device);
  if ((replica != nullptr && replica->is_current) ||
      (!is_on_host() && current_replica() == nullptr)) {
    return false;
  }
  const std::uint64_t limit = uses_host(device) ? 0 : device->memory_limit();
  if (is_lent() || (limit != 0 && static_cast<std::uint64_t>(bytes_) > limit / 2)) {
    return true;  // A copy of the whole would not last.
  }
  const bool is_cheaper = moved_in_parts_ < bytes_;
  moved_in_parts_ = is_cheaper ? moved_in_parts_ + std::max(part.bytes(), latency_in_bytes) : 0;
  return is_cheaper;
}

void Storage::copy_out(ByteRange part, void* target) {
  const Hold held = hold();
  take_guests_changes();
  if (!is_on_host() && current_replica() != nullptr) {
    download(part, target);
  } else {
    std::memcpy(target, static_cast<std::byte*>(fetch(nullptr)) + part.first, part.bytes());
  }
}

}  // namespace tenon::core
