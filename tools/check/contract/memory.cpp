#include "contract/memory.hpp"

#include <cstring>

#include "contract/content.hpp"
#include "support/errors.hpp"

namespace tenon::check {
namespace {

void check_transfers(const Device& device, std::size_t size) {
  const Buffer buffer = device.allocate(size);
  if (!device.has_own_memory() && reinterpret_cast<std::uintptr_t>(buffer.get()) % 64 != 0) {
    core::fail<PluginError>("empty gave {} bytes that are not aligned to 64", size);
  }
  Bytes expected = noise(size);
  device.write(buffer.get(), 0, expected);
  expect_content(device, buffer, 0, expected, "to_host did not give what array was given");

  const std::size_t offset = size / 3;
  Bytes patch = noise((size + 1) / 2);
  std::memcpy(&expected[offset], patch.data(), patch.size());
  device.write(buffer.get(), offset, patch);
  const Bytes written = patch;
  std::memset(patch.data(), 0, patch.size());
  expect_content(device, buffer, offset, written,
                 "array read its source after it had returned, or an offset was missed");
  expect_content(device, buffer, 0, expected, "array changed bytes beside those it was given");
}

/// A pool is likely to hand out again the memory that `check_transfers` has just filled.
void check_zeros(const Device& device, std::size_t size) {
  expect_content(device, device.allocate(size, true), 0, Bytes(size),
                 "zeros gave memory that is not zero");
}

void check_peer(const Device& device, std::size_t size) {
  const Peer peer(device);
  const Buffer source = peer.allocate(size);
  const Buffer target = device.allocate(size);
  peer.write(source.get(), 0, noise(size));
  tenon_status status = TENON_OK;
  require("to_device", [&](tenon_error* error) {
    status =
        device.table.to_device(device.handle, target.get(), peer.handle, source.get(), size, error);
    return status == TENON_DECLINED ? TENON_OK : status;
  });
  if (status == TENON_DECLINED) {
    return;
  }
  peer.write(source.get(), 0, Bytes(size));
  expect_content(peer, source, 0, Bytes(size), "array did not follow to_device");
  expect_content(device, target, 0, noise(size),
                 "to_device did not copy in the order of the queues");
}

}  // namespace

void check_memory(const Device& device) {
  const tenon_plugin& table = device.table;
  for (const std::int64_t size : {1, 7, 64, 1001, 65'537, 1 << 20}) {
    if (table.empty == nullptr || size > device.declared.max_buffer_bytes) {
      break;
    }
    check_transfers(device, size);
    if (table.zeros != nullptr) {
      check_zeros(device, size);
    }
    if (device.has_own_memory() && table.to_device != nullptr && size == 1001) {
      check_peer(device, size);
    }
  }
  device.synchronize();
}

}  // namespace tenon::check
