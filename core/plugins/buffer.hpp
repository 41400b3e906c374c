// Memory with an owner: a device's, the heap's or the caller's.
#pragma once

#include <cstdint>
#include <functional>

#include "plugins/device.hpp"

namespace tenon::core {

class Buffer {
 public:
  Buffer() = default;
  Buffer(Buffer&& other) noexcept { swap(other); }
  Buffer& operator=(Buffer other) noexcept {
    swap(other);
    return *this;
  }
  ~Buffer() {
    if (device_ != nullptr) {
      device_->table().release(device_->handle(), data_, bytes_);
    } else if (release_) {
      release_();
    }
  }

  /// From the device's `empty`, or its `zeros`.
  static Buffer on_device(Device& device, std::int64_t bytes, bool zeroed = false);
  static Buffer on_heap(std::int64_t bytes, std::int64_t alignment);
  /// Somebody else's memory on a device, through its `asarray`. `release`, which may be empty, is
  /// called once the device's work is done; not if this throws.
  static Buffer from_native(Device& device, void* native, std::int64_t bytes,
                            std::function<void()> release);
  /// `release` may be empty.
  static Buffer adopted(void* data, std::function<void()> release);

  /// An address, or a device's handle. Null if there is no buffer.
  [[nodiscard]] void* get() const { return data_; }
  /// Memory that lives as long as this does without being released.
  void borrow(void* data) { data_ = data; }

 private:
  void swap(Buffer& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(device_, other.device_);
    std::swap(bytes_, other.bytes_);
    release_.swap(other.release_);
  }

  void* data_ = nullptr;
  Device* device_ = nullptr;  ///< Whose allocator it is from, if it is from one.
  std::uint64_t bytes_ = 0;
  std::function<void()> release_;
};

}  // namespace tenon::core
