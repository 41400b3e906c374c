// A backend with the shape of a GPU's: two devices, each with its own memory and a queue that runs
// behind the caller. A thread stands in for the hardware. This file is the table.
#include <tenon/plugin.h>

#include <array>
#include <tenon/plugin/guard.hpp>

#include "device.hpp"
#include "kernels.hpp"

namespace queued {
namespace {

using tenon::plugin::guard;

Device& device_of(void* device) { return *static_cast<Device*>(device); }

void launch(Device& device, const tenon_call& call) { device.launch(call); }

void add_devices(tenon_plugin& table) {
  table.device_count = [](int32_t* count, tenon_error* /*error*/) -> tenon_status {
    *count = 2;
    return TENON_OK;
  };
  table.open = [](const tenon_open_args* args, void** device, tenon_error* error) {
    return guard(error, [&] { *device = new Device(*args); });
  };
  table.close = [](void* device) { delete &device_of(device); };
  table.capabilities = [](void* /*device*/) { return capabilities; };
}

void add_memory(tenon_plugin& table) {
  table.empty = [](void* device, uint64_t bytes, void** buffer, tenon_error* error) {
    return guard(error, [&] { *buffer = new SharedBuffer(device_of(device).allocate(bytes)); });
  };
  table.release = [](void* /*device*/, void* buffer, uint64_t /*bytes*/) {
    delete &buffer_of(buffer);
  };
  table.usage = [](void* device, tenon_usage* usage) {
    usage->bytes_in_use = device_of(device).bytes_in_use();
  };
  table.array = [](void* device, void* buffer, uint64_t offset, const void* source, uint64_t bytes,
                   tenon_error* error) {
    return guard(error,
                 [&] { device_of(device).upload(buffer_of(buffer), offset, source, bytes); });
  };
  table.to_host = [](void* device, void* target, void* buffer, uint64_t offset, uint64_t bytes,
                     tenon_error* error) {
    return guard(error,
                 [&] { device_of(device).download(target, *buffer_of(buffer), offset, bytes); });
  };
  table.to_device = [](void* device, void* buffer, void* source_device, void* source,
                       uint64_t /*bytes*/, tenon_error* error) {
    return guard(error, [&] {
      device_of(device).copy_from(device_of(source_device), buffer_of(buffer), buffer_of(source));
    });
  };
}

void add_queue(tenon_plugin& table) {
  table.synchronize = [](void* device, tenon_error* error) {
    return guard(error, [&] { device_of(device).synchronize(); });
  };
  table.record_event = [](void* device, void** event, tenon_error* error) {
    return guard(error, [&] { *event = new Event(device_of(device).queue().record()); });
  };
  table.wait_event = [](void* device, void* event, tenon_error* error) {
    return guard(error, [&] { device_of(device).queue().wait_for(*static_cast<Event*>(event)); });
  };
  table.release_event = [](void* /*device*/, void* event) { delete static_cast<Event*>(event); };
}

tenon_plugin make_table() {
  static constexpr std::array<const char*, 2> params{"fail_at", nullptr};
  tenon_plugin table{.struct_size = sizeof table,
                     .abi_version = TENON_ABI_VERSION,
                     .backend_name = "queued",
                     .description = "An emulated device with its own memory and queue",
                     .param_names = params.data(),
                     .device_kind = TENON_DEVICE_ACCELERATOR,
                     .memory = TENON_MEMORY_OWN};
  add_devices(table);
  add_memory(table);
  add_queue(table);
  table.map = table.matmul = tenon::plugin::kernel<Device, launch>;
  return table;
}

}  // namespace
}  // namespace queued

const tenon_plugin* tenon_plugin_init(uint32_t /*host_abi_version*/) {
  static const tenon_plugin table = queued::make_table();
  return &table;
}
