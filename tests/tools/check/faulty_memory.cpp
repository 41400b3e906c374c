// The faulty plugin's memory, queue and events.
#include <cstring>
#include <tenon/plugin/guard.hpp>

#include "faulty_device.hpp"

namespace faulty {
namespace {

using tenon::plugin::guard;

constexpr std::align_val_t alignment{64};

std::size_t skew(const Device& device) { return device.fault == "misaligned" ? 16 : 0; }

tenon_status allocate(void* handle, uint64_t bytes, void** buffer, tenon_error* error) {
  Device& device = device_of(handle);
  return guard(error, [&] {
    *buffer = static_cast<char*>(::operator new(bytes + skew(device), alignment)) + skew(device);
    std::memset(*buffer, 0xAB, bytes);
    device.bytes_in_use += bytes;
  });
}

void add_memory(tenon_plugin& table) {
  table.empty = allocate;
  table.zeros = [](void* device, uint64_t bytes, void** buffer, tenon_error* error) {
    const tenon_status status = allocate(device, bytes, buffer, error);
    if (status == TENON_OK) {
      std::memset(*buffer, 0, device_of(device).fault == "dirty_zeros" ? bytes / 4 * 4 : bytes);
    }
    return status;
  };
  table.release = [](void* handle, void* buffer, uint64_t bytes) {
    Device& device = device_of(handle);
    const bool was_adopted = device.disown(buffer);
    if (device.fault == (was_adopted ? "frees_adopted" : "early_release")) {
      const std::lock_guard lock(device.mutex);
      std::memset(buffer, 0, bytes);
    }
    if (was_adopted) {
      device.bytes_in_use -= device.fault == "counts_adopted" ? bytes : 0;
      return;
    }
    device.submit([=, &device] {
      ::operator delete(static_cast<char*>(buffer) - skew(device), alignment);
      device.bytes_in_use -= bytes;
    });
  };
  table.usage = [](void* device, tenon_usage* usage) {
    usage->bytes_in_use = device_of(device).bytes_in_use;
  };
}

void add_queue(tenon_plugin& table) {
  table.memory = TENON_MEMORY_OWN;
  table.array = [](void* handle, void* buffer, uint64_t offset, const void* source, uint64_t bytes,
                   tenon_error* error) {
    Device& device = device_of(handle);
    return guard(error, [&] {
      const std::string staged(static_cast<const char*>(source), bytes);
      device.submit([=, &device] {
        std::memcpy(static_cast<char*>(buffer) + offset,
                    device.fault == "late_source" ? source : staged.data(), bytes);
      });
      if (device.fault == "early_release") {
        device.drain();
      }
    });
  };
  table.to_host = [](void* device, void* target, void* buffer, uint64_t offset, uint64_t bytes,
                     tenon_error* error) {
    return guard(error, [&] {
      device_of(device).drain();
      std::memcpy(target, static_cast<char*>(buffer) + offset, bytes);
    });
  };
  table.synchronize = [](void* device, tenon_error* error) {
    return guard(error, [&] { device_of(device).drain(); });
  };
}

using Event = std::function<void()>;

void hold_back(void* device, const Event& event, const char* unless) {
  if (device_of(device).fault != unless) {
    device_of(device).submit(event);
  }
}

void add_events(tenon_plugin& table) {
  table.record_event = [](void* device, void** event, tenon_error* error) {
    return guard(error, [&] { *event = new Event(device_of(device).record()); });
  };
  table.wait_event = [](void* device, void* event, tenon_error* error) {
    return guard(error, [&] { hold_back(device, *static_cast<Event*>(event), "ignores_event"); });
  };
  table.release_event = [](void* /*device*/, void* event) { delete static_cast<Event*>(event); };
}

/// A buffer is its own address, and a device its own queue.
constexpr tenon_native_table native{
    .struct_size = sizeof native,
    .address = [](void* /*device*/, void* buffer) { return buffer; },
    .hand_over =
        [](void* device, void* queue, tenon_error* error) {
          return guard(error,
                       [&] { hold_back(queue, device_of(device).record(), "no_hand_over"); });
        },
    .take_over =
        [](void* device, void* queue, tenon_error* error) {
          return guard(error,
                       [&] { hold_back(device, device_of(queue).record(), "no_take_over"); });
        },
    .queue = [](void* device) { return device; }};

void add_sharing(tenon_plugin& table) {
  table.extension = [](const char* name) -> const void* {
    return std::strcmp(name, "native") == 0 ? &native : nullptr;
  };
  table.asarray = [](void* handle, void* address, uint64_t bytes, void** buffer,
                     tenon_error* error) {
    Device& device = device_of(handle);
    if (device.fault == "asarray_copies") {
      const tenon_status status = allocate(handle, bytes, buffer, error);
      std::memcpy(*buffer, address, bytes);
      return status;
    }
    *buffer = address;
    const std::lock_guard lock(device.mutex);
    return guard(error, [&] { device.adopted.push_back(address); });
  };
}

}  // namespace

void add_memory_slots(tenon_plugin& table) {
  add_memory(table);
  if (own_memory) {
    add_queue(table);
    add_events(table);
    add_sharing(table);
  }
}

}  // namespace faulty
