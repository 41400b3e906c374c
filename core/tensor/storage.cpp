#include "tensor/storage.hpp"

#include <algorithm>

namespace tenon::core {
namespace {

void count_allocation(Device& device, std::int64_t bytes) {
  device.counters.allocations.add();
  device.counters.allocated_bytes.add(bytes);
}

}  // namespace

void* Storage::for_first_write(Device* device) {
  if (!uses_host(device)) {
    return for_writing(device);
  }
  allocate_on_host(device);
  host_is_current_.store(true, std::memory_order_release);
  return on_host_.get();
}

void* Storage::fetch(Device* device, bool writing) {
  const std::lock_guard lock(mutex_);
  if (writing) {
    version_ = 0;
  }
  if (uses_host(device)) {
    update_host(device);
    if (writing) {
      outdate_replicas();
    }
    return on_host_.get();
  }
  Replica& replica = update_replica(*device);
  if (writing && !is_lent()) {
    outdate_replicas();
    replica.is_current = true;
    host_is_current_ = false;
  }
  return replica.buffer.get();
}

void Storage::finish_write(Device& device) {
  origin.store(&device, std::memory_order_relaxed);
  if (device.has_own_memory() && is_lent()) {
    const std::lock_guard lock(mutex_);
    std::ranges::find(replicas_, &device, &Replica::device)->is_current = true;
    host_is_current_ = false;
    try {
      update_host(nullptr);
    } catch (...) {
      // The write failed late, and the caller's memory is still what counts.
      host_is_current_ = true;
      outdate_replicas();
      throw;
    }
    outdate_replicas();
  }
}

void Storage::discard() {
  const std::lock_guard lock(mutex_);
  host_is_current_ = false;
  on_host_ = {};
  replicas_.clear();
}

void Storage::adopt(Device* device, Buffer buffer) {
  if (device != nullptr) {
    count_allocation(*device, bytes_);
  }
  if (uses_host(device)) {
    on_host_ = std::move(buffer);
    host_is_current_ = true;
  } else {
    replicas_.push_back({device, std::move(buffer), true});
  }
}

void Storage::allocate_on_host(Device* device) {
  const std::int64_t alignment = device != nullptr ? device->declared().alignment : 1;
  if (bytes_ == 0 || (bytes_ <= std::ssize(tiny_) && alignment <= 16)) {
    on_host_.borrow(tiny_.data());
    return;
  }
  const bool has_allocator = device != nullptr && device->table().empty != nullptr &&
                             device->table().release != nullptr && alignment <= 64;
  on_host_ =
      has_allocator ? Buffer::on_device(*device, bytes_) : Buffer::on_heap(bytes_, alignment);
  if (device != nullptr) {
    count_allocation(*device, bytes_);
  }
}

void Storage::update_host(Device* device) {
  if (is_on_host()) {
    return;
  }
  if (on_host_.get() == nullptr) {
    allocate_on_host(device);
  }
  if (const Replica* source = current_replica()) {
    Device& from = *source->device;
    Message message;
    from.check(from.table().to_host(from.handle(), on_host_.get(), source->buffer.get(), 0, bytes_,
                                    message),
               "to_host", message);
    count_transfer(from);
  }
  host_is_current_.store(true, std::memory_order_release);
}

Storage::Replica& Storage::update_replica(Device& device) {
  auto replica = std::ranges::find(replicas_, &device, &Replica::device);
  if (replica == replicas_.end()) {
    replica = replicas_.insert(replica, {&device, Buffer::on_device(device, bytes_), false});
    count_allocation(device, bytes_);
  }
  if (replica->is_current) {
    return *replica;
  }
  const tenon_plugin& table = device.table();
  const Replica* peer = current_replica();
  Message message;
  tenon_status direct = TENON_DECLINED;
  if (peer != nullptr && &peer->device->table() == &table && table.to_device != nullptr) {
    direct = table.to_device(device.handle(), replica->buffer.get(), peer->device->handle(),
                             peer->buffer.get(), bytes_, message);
  }
  if (direct != TENON_DECLINED) {
    device.check(direct, "to_device", message);
    count_transfer(device);
  } else if (peer != nullptr || is_on_host()) {
    update_host(nullptr);
    device.check(
        table.array(device.handle(), replica->buffer.get(), 0, on_host_.get(), bytes_, message),
        "array", message);
    count_transfer(device);
  }
  replica->is_current = !is_lent();
  return *replica;
}

Storage::Replica* Storage::current_replica() {
  const auto found = std::ranges::find(replicas_, true, &Replica::is_current);
  return found == replicas_.end() ? nullptr : &*found;
}

void Storage::outdate_replicas() {
  for (Replica& replica : replicas_) {
    replica.is_current = false;
  }
}

void Storage::count_transfer(Device& device) const {
  device.counters.transfers.add();
  device.counters.transferred_bytes.add(bytes_);
}

Device* Storage::resident() {
  if (is_on_host()) {
    return nullptr;
  }
  if (state == State::deferred) {
    return uses_host(origin) ? nullptr : origin.load();
  }
  const std::lock_guard lock(mutex_);
  const Replica* replica = current_replica();
  return replica != nullptr ? replica->device : nullptr;
}

const void* Storage::host_address() {
  const std::lock_guard lock(mutex_);
  return on_host_.get();
}

void Storage::lend() {
  const std::lock_guard lock(mutex_);
  update_host(nullptr);
  outdate_replicas();
  version_ = 0;
  ++loans_;
}

std::uint64_t Storage::version() {
  static std::atomic<std::uint64_t> last{0};
  if (is_lent()) {
    return 0;
  }
  // Numbered when first read, so that a write has only to clear it.
  std::uint64_t unset = 0;
  if (version_ == 0) {
    version_.compare_exchange_strong(unset, ++last);
  }
  return version_;
}

bool Storage::add_reader(const std::shared_ptr<Storage>& reader) {
  const std::lock_guard lock(mutex_);
  if (readers_.size() == readers_.capacity()) {
    drop_finished_readers();
    readers_.reserve((2 * readers_.size()) + 2);
  }
  readers_.push_back(reader);
  may_have_readers_ = true;
  return !is_lent();
}

std::vector<std::shared_ptr<Storage>> Storage::waiting_readers() {
  std::vector<std::shared_ptr<Storage>> waiting;
  const std::lock_guard lock(mutex_);
  drop_finished_readers();
  for (const auto& weak : readers_) {
    if (auto reader = weak.lock()) {
      waiting.push_back(std::move(reader));
    }
  }
  may_have_readers_ = !waiting.empty();
  return waiting;
}

void Storage::drop_finished_readers() {
  std::erase_if(readers_, [](const std::weak_ptr<Storage>& weak) {
    const auto reader = weak.lock();
    return reader == nullptr || reader->state != State::deferred;
  });
}

}  // namespace tenon::core
