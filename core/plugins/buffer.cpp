#include "plugins/buffer.hpp"

#include <algorithm>
#include <new>
#include <tuple>

#include "support/errors.hpp"

namespace tenon::core {

Buffer Buffer::on_device(Device& device, std::int64_t bytes, bool zeroed) {
  const auto size = static_cast<std::uint64_t>(bytes);
  const auto allocate = zeroed ? device.table().zeros : device.table().empty;
  Message message;
  void* data = nullptr;
  if (const tenon_status status = allocate(device.handle(), size, &data, message)) {
    device.check(status, fmt::format("allocating {} bytes", bytes), message);
  }
  Buffer buffer;
  buffer.data_ = data;
  buffer.device_ = &device;
  buffer.bytes_ = size;
  return buffer;
}

Buffer Buffer::on_heap(std::int64_t bytes, std::int64_t alignment) {
  const auto boundary = static_cast<std::align_val_t>(std::max<std::int64_t>(alignment, 64));
  void* data = ::operator new(static_cast<std::size_t>(bytes), boundary, std::nothrow);
  if (data == nullptr) {
    fail<OutOfMemoryError>("allocating {} bytes: the host is out of memory", bytes);
  }
  return adopted(data, [data, boundary] { ::operator delete(data, boundary); });
}

Buffer Buffer::from_native(Device& device, void* native, std::int64_t bytes,
                           std::function<void()> release) {
  if (device.table().asarray == nullptr) {
    fail<PluginError>("asarray: {} cannot adopt device memory", device.backend());
  }
  Message message;
  void* data = nullptr;
  device.check(device.table().asarray(device.handle(), native, bytes, &data, message), "asarray",
               message);
  return adopted(data, [&device, data, bytes, give_back = std::move(release)] {
    // Queued work may still use it. A failure in that work stays with the buffers that it wrote.
    if (device.is_open()) {
      std::ignore = attempt([&] { device.synchronize(); });
    }
    device.table().release(device.handle(), data, bytes);
    if (give_back) {
      give_back();
    }
  });
}

Buffer Buffer::adopted(void* data, std::function<void()> release) {
  Buffer buffer;
  buffer.data_ = data;
  buffer.release_ = std::move(release);
  return buffer;
}

}  // namespace tenon::core
