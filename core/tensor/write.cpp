#include "tensor/write.hpp"

#include <algorithm>
#include <cstring>
#include <tenon/error.hpp>
#include <tuple>

namespace tenon::core {
namespace {

/// Above this, the memory that a write in place saves is what it was chosen for.
constexpr std::int64_t most_spare_bytes = std::int64_t{64} << 20;

}  // namespace

Write::Write(const View& view, Device* device, WriteKind kind, Damage& damage)
    : view_(view),
      storage_(*view.storage),
      place_(Storage::uses_host(device) ? nullptr : device),
      kind_(kind),
      damage_(damage),
      hold_(place_ == nullptr && storage_.join_writers() ? nullptr : storage_.hold()) {
  storage_.version_.store(0, std::memory_order_relaxed);
  storage_.note_change();
  if (hold_ == nullptr) {
    buffer_ = storage_.on_host_.get();
    return;
  }
  if (place_ != nullptr) {
    prepare_on_device();
    return;
  }
  if (!storage_.is_on_host()) {
    prepare_on_host(device);
  }
  buffer_ = storage_.on_host_.get();
  if (storage_.is_on_host() && storage_.replicas_.empty()) {
    storage_.writers_.fetch_add(1, std::memory_order_relaxed);
    hold_.reset();
  }
}

bool Write::fills_its_range() const { return !kind_.skips_elements && view_.is_dense(); }

bool Write::fills_storage() const {
  return fills_its_range() && view_.numel() * itemsize(view_.dtype) == storage_.bytes();
}

bool Write::has_other_copy() const {
  if (storage_.is_lent()) {
    return place_ != storage_.home();
  }
  return (place_ != nullptr && storage_.is_on_host()) ||
         std::ranges::any_of(storage_.replicas_, [&](const Storage::Replica& replica) {
           return replica.is_current && replica.device != place_;
         });
}

void Write::prepare_on_host(Device* device) {
  if (kind_.reads_old_value || !fills_storage() || storage_.guests_ != nullptr) {
    storage_.update_host(device);
    return;
  }
  was_current_ = false;
  if (storage_.on_host_.get() == nullptr) {
    storage_.allocate_on_host(device);
  }
}

void Write::prepare_on_device() {
  const bool replaces = !kind_.reads_old_value && fills_storage();
  storage_.take_guests_changes();
  const Storage::Replica& replica =
      replaces ? storage_.replica_on(*place_) : storage_.update_replica(*place_);
  was_current_ = replica.is_current;
  // Writing beside the only copy moves no more bytes than writing over it.
  if (kind_.reads_old_value && kind_.may_be_retried && storage_.bytes() <= most_spare_bytes &&
      !storage_.is_lent() && fills_storage() && !has_other_copy()) {
    std::ignore = attempt([&] { spare_ = Buffer::on_device(*place_, storage_.bytes()); });
  }
  buffer_ = spare_.get() != nullptr ? spare_.get() : replica.buffer.get();
}

void Write::finish() {
  storage_.version_.store(0, std::memory_order_relaxed);
  if (hold_ == nullptr) {
    return;
  }
  if (spare_.get() != nullptr) {
    storage_.find_replica(place_)->buffer = std::move(spare_);
  }
  if (storage_.is_lent() && place_ != storage_.home()) {
    copy_home();
  } else {
    storage_.make_only_copy(place_);
  }
  if (storage_.guests_ != nullptr) {
    const Damage before = std::exchange(damage_, std::max(damage_, kind_.damage()));
    storage_.show_guests();
    damage_ = before;
  }
}

void Write::copy_home() {
  const ByteRange range = view_.byte_range();
  Device* home = storage_.home();
  auto* on_host = static_cast<std::byte*>(storage_.on_host_.get());
  // A transfer that fails may leave anything in its range, and only some writes can put that right.
  const bool can_repair = fills_its_range() && !kind_.reads_old_value;
  const bool is_staged = place_ != nullptr && (home != nullptr || !can_repair);
  const Buffer staging = is_staged ? Buffer::on_heap(range.bytes(), 1) : Buffer();
  if (is_staged) {
    place_->download(staging.get(), buffer_, range.first, range.bytes());
  }
  const Damage before =
      std::exchange(damage_, std::max(damage_, can_repair ? Damage::repairable : Damage::fatal));
  if (home != nullptr) {
    home->upload(storage_.find_replica(home)->buffer.get(), range.first,
                 is_staged ? staging.get() : on_host + range.first, range.bytes());
  } else if (is_staged) {
    std::memcpy(on_host + range.first, staging.get(), range.bytes());
  } else {
    place_->download(on_host + range.first, buffer_, range.first, range.bytes());
  }
  damage_ = before;
  if (home == nullptr) {
    storage_.history.note_return();
  }
}

void Write::fail() {
  if (spare_.get() != nullptr || !was_current_) {
    return;
  }
  if (hold_ == nullptr || !has_other_copy()) {
    damage_ = std::max(damage_, kind_.damage());
  } else if (place_ != nullptr) {
    storage_.find_replica(place_)->is_current = false;
  } else if (storage_.guests_ != nullptr) {
    std::ranges::copy(storage_.guests_->seen, static_cast<std::byte*>(buffer_));
  } else {
    storage_.host_is_current_ = false;
  }
}

}  // namespace tenon::core
