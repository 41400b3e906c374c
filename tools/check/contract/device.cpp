#include "contract/device.hpp"

#include <cstring>

#include "support/errors.hpp"

namespace tenon::check {

void require(std::string_view slot, const std::function<tenon_status(tenon_error*)>& call) {
  tenon_error error{sizeof error};
  if (const tenon_status status = call(&error); status != TENON_OK) {
    core::fail<PluginError>("{} failed with status {}: {:.507}", slot, status, error.message);
  }
}

Buffer Device::allocate(std::size_t bytes, bool zeroed) const {
  void* buffer = nullptr;
  require(zeroed ? "zeros" : "empty", [&](tenon_error* error) {
    return (zeroed ? table.zeros : table.empty)(handle, bytes, &buffer, error);
  });
  return {buffer, [this, bytes](void* held) { table.release(handle, held, bytes); }};
}

void Device::write(void* buffer, std::size_t offset, std::span<const std::byte> source) const {
  if (!has_own_memory()) {
    std::memcpy(static_cast<std::byte*>(buffer) + offset, source.data(), source.size());
    return;
  }
  require("array", [&](tenon_error* error) {
    return table.array(handle, buffer, offset, source.data(), source.size(), error);
  });
}

void Device::read(std::span<std::byte> target, void* buffer, std::size_t offset) const {
  if (!has_own_memory()) {
    std::memcpy(target.data(), static_cast<std::byte*>(buffer) + offset, target.size());
    return;
  }
  require("to_host", [&](tenon_error* error) {
    return table.to_host(handle, target.data(), buffer, offset, target.size(), error);
  });
}

void Device::synchronize() const {
  if (table.synchronize != nullptr) {
    require("synchronize", [&](tenon_error* error) { return table.synchronize(handle, error); });
  }
}

std::int64_t Device::bytes_in_use() const {
  tenon_usage usage{sizeof usage};
  if (table.usage != nullptr) {
    table.usage(handle, &usage);
  }
  return static_cast<std::int64_t>(usage.bytes_in_use);
}

Peer::Peer(const Device& first) : Device(first) {
  if (args != nullptr) {
    require("open", [&](tenon_error* error) { return table.open(args, &handle, error); });
  }
}

Peer::~Peer() {
  if (args != nullptr && table.close != nullptr) {
    table.close(handle);
  }
}

}  // namespace tenon::check
