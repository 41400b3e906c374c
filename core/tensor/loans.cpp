// A storage's memory in the hands of outsiders.
#include <algorithm>
#include <string_view>

#include "support/errors.hpp"
#include "tensor/storage.hpp"

namespace tenon::core {

void* Storage::lend(Device* device) {
  const Hold held = hold();
  void* lent = nullptr;
  if (uses_host(device) || bytes_ == 0) {
    lent = fetch(nullptr);
    history.note_read();
    if (!is_lent() && savers != 0) {
      lent_fingerprint_ = fingerprint();
    }
    if (home() != nullptr && guests_ == nullptr) {
      const auto* first = static_cast<const std::byte*>(lent);
      guests_ = std::make_unique<Guests>(Guests{0, {first, first + bytes_}});
    }
    if (guests_ != nullptr) {
      ++guests_->count;
    }
  } else if (is_lent() && home() != device) {
    fail<ValueError>("cannot share this tensor's memory on {}, since it is shared on {}; copy it",
                     device->name(), home() != nullptr ? home()->name() : "the host");
  } else {
    lent = fetch(device);
    make_only_copy(device);
    home_ = device;
    note_change();  // There is no cheap way to see what happens to it there.
  }
  version_ = 0;
  ++loans_;
  return lent;
}

void Storage::end_loan(Device* device) noexcept {
  const Hold held = hold();
  const bool is_guest = uses_host(device) && guests_ != nullptr;
  const Result<std::monostate> taken = attempt([&] { take_guests_changes(); });
  if (is_guest && --guests_->count == 0) {
    guests_.reset();
  }
  if (--loans_ == 0) {
    home_ = nullptr;
    look_for_outside_changes();
    lent_fingerprint_.reset();
    if (!taken) {
      spoil(taken.error().what());
    }
  }
}

std::size_t Storage::fingerprint() const {
  return std::hash<std::string_view>()(
      {static_cast<const char*>(on_host_.get()), static_cast<std::size_t>(bytes_)});
}

void Storage::look_for_outside_changes() {
  if (lent_fingerprint_ && savers != 0 && *lent_fingerprint_ != fingerprint()) {
    note_change();
  }
}

std::uint64_t Storage::changes() {
  if (is_lent()) {
    const Hold held = hold();
    look_for_outside_changes();
  }
  return changes_;
}

/// Only the span that has changed, so that merely looking undoes nothing that was done at home.
void Storage::take_guests_changes() {
  if (guests_ == nullptr) {
    return;
  }
  const std::span now(static_cast<const std::byte*>(on_host_.get()), bytes_);
  std::vector<std::byte>& seen = guests_->seen;
  const std::int64_t first = std::ranges::mismatch(now, seen).in1 - now.begin();
  if (first == bytes_) {
    return;
  }
  const std::int64_t end =
      now.rend() - std::mismatch(now.rbegin(), now.rend(), seen.rbegin()).first;
  home()->upload(find_replica(home())->buffer.get(), first, &now[first], end - first);
  std::ranges::copy(now, seen.begin());
}

void Storage::show_guests() {
  std::vector<std::byte> value(bytes_);
  download({0, bytes_}, value.data());
  std::ranges::copy(value, static_cast<std::byte*>(on_host_.get()));
  guests_->seen = std::move(value);
}

std::intptr_t Storage::address(Device* device) {
  const Hold held = hold();
  void* start = on_host_.get();
  if (device != nullptr) {
    const Replica* replica = find_replica(device);
    start = replica != nullptr ? device->native()->address(device->handle(), replica->buffer.get())
                               : nullptr;
  }
  return reinterpret_cast<std::intptr_t>(start);
}

}  // namespace tenon::core
