// The life of a storage's copies on devices: allocating, freeing and evicting them.
#include <algorithm>

#include "tensor/room.hpp"

namespace tenon::core {
namespace {

std::size_t count_of(Residents& residents) {
  const std::lock_guard lock(residents.mutex);
  return residents.storages.size();
}

}  // namespace

Storage::Replica& Storage::replica_on(Device& device) {
  // A copy is of the whole, even while other threads write to parts that this call does not use.
  if (!has_been_on_device_) {
    has_been_on_device_ = true;
  }
  wait_for_writers();
  if (Replica* replica = find_replica(&device)) {
    std::list<Storage*>& storages = device.residents.storages;
    const std::lock_guard lock(device.residents.mutex);
    storages.splice(storages.end(), storages, replica->place);
    return *replica;
  }
  const auto allocate = [&] { return Buffer::on_device(device, bytes_); };
  const std::uint64_t limit = device.memory_limit();
  const bool can_fit = limit == 0 || static_cast<std::uint64_t>(bytes_) <= limit;
  Replica& replica =
      add_replica(device, can_fit ? with_room(device, bytes_, allocate) : allocate());
  device.counters.add_allocation(bytes_);
  return replica;
}

Storage::Replica& Storage::add_replica(Device& device, Buffer buffer) {
  has_been_on_device_ = true;
  replicas_.reserve(replicas_.size() + 1);
  std::list<Storage*>& storages = device.residents.storages;
  const std::lock_guard lock(device.residents.mutex);
  replicas_.push_back({&device, std::move(buffer), false, storages.insert(storages.end(), this)});
  return replicas_.back();
}

void Storage::free_stale_replicas() {
  for (std::size_t n = replicas_.size(); n-- > 0;) {
    Replica& replica = replicas_[n];
    if (is_lent() ? replica.device != home() : !replica.is_current) {
      {
        const std::lock_guard lock(replica.device->residents.mutex);
        replica.device->residents.storages.erase(replica.place);
      }
      std::swap(replica, replicas_.back());
      replicas_.pop_back();
    }
  }
  const Replica* current = current_replica();
  holder_ = current != nullptr ? current->device : nullptr;
}

/// The resident that has been idle longest, which then counts as used. It never waits for one,
/// since the caller holds others. A storage leaves the list, held, before it dies.
Storage::Hold Storage::claim_idle(Device& device) {
  std::list<Storage*>& storages = device.residents.storages;
  const std::lock_guard lock(device.residents.mutex);
  for (auto place = storages.begin(); place != storages.end(); ++place) {
    Storage& storage = **place;
    const std::unique_lock attempt(storage.mutex_, std::try_to_lock);
    if (attempt && storage.holds_ == 0 && !storage.is_lent()) {
      storages.splice(storages.end(), storages, place);
      return storage.hold();
    }
  }
  return nullptr;
}

bool Storage::evict(Device& device, std::int64_t bytes) {
  std::int64_t freed = 0;
  for (std::size_t left = count_of(device.residents); left > 0 && freed < bytes; --left) {
    const Hold idle = claim_idle(device);
    // One that cannot be read stays, to give its error to whoever reads it.
    if (idle != nullptr && attempt([&] { idle->update_host(nullptr); })) {
      idle->find_replica(&device)->is_current = false;
      freed += idle->bytes_;
    }
  }
  return freed != 0;
}

void Storage::drop_spare_copies(Device& device) {
  for (std::size_t left = count_of(device.residents); left > 0; --left) {
    if (const Hold idle = claim_idle(device); idle != nullptr && idle->is_on_host()) {
      idle->find_replica(&device)->is_current = false;
    }
  }
}

}  // namespace tenon::core
