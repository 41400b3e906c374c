// The device's memory. The host holds handles to it, never addresses.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <vector>

namespace queued {

/// The bytes that one device has in use.
using Meter = std::atomic<std::uint64_t>;

/// Only jobs touch its contents, and the queue orders them, so it needs no lock.
class Buffer {
 public:
  Buffer(std::uint64_t size, std::shared_ptr<Meter> meter) : bytes(size), meter_(std::move(meter)) {
    *meter_ += size;
  }
  ~Buffer() { *meter_ -= bytes.size(); }
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;

  /// Throws the failure that spoiled the contents, if one did.
  void check() const {
    if (failure) {
      std::rethrow_exception(failure);
    }
  }

  /// Only a write of the whole buffer makes up for a failed one.
  void note_written(std::uint64_t count) {
    if (count == bytes.size()) {
      failure = nullptr;
    }
  }

  std::vector<std::byte> bytes;
  /// The host takes a queued kernel's output for good, so a late failure has to stay with the data.
  std::exception_ptr failure;

 private:
  std::shared_ptr<Meter> meter_;
};

/// The host's handle points to one of these. Each job holds its own, so `release` need not wait.
using SharedBuffer = std::shared_ptr<Buffer>;

inline const SharedBuffer& buffer_of(void* handle) { return *static_cast<SharedBuffer*>(handle); }

}  // namespace queued
