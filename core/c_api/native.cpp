#include "c_api/native.hpp"

#include "c_api/boundary.hpp"
#include "support/errors.hpp"
#include "tensor/internal.hpp"

namespace tenon::c_api {
namespace {

/// Null unless it has every function.
const tenon_native_table* whole_table(const tenon_plugin& plugin) {
  const auto* table = static_cast<const tenon_native_table*>(
      plugin.memory == TENON_MEMORY_OWN && plugin.extension != nullptr ? plugin.extension("native")
                                                                       : nullptr);
  const bool is_whole = table != nullptr && TENON_HAS(tenon_native_table, table, queue) &&
                        table->address != nullptr && table->hand_over != nullptr &&
                        table->take_over != nullptr && table->queue != nullptr;
  return is_whole ? table : nullptr;
}

const tenon_native_table& table_of(core::Device& device) {
  if (!device.available()) {
    core::fail<PluginError>("{} is unavailable: {}", device.backend(), device.problem());
  }
  const tenon_native_table* table = whole_table(device.table());
  if (table == nullptr) {
    core::fail<PluginError>("{} shares no memory or queue of its own", device.backend());
  }
  return *table;
}

}  // namespace

NativeDevice::NativeDevice(core::Device& device) : device_(device), table_(table_of(device)) {}

NativeDevice NativeDevice::find(core::Host& host, std::int32_t type, std::int32_t index) {
  for (const core::PluginFile* plugin : host.preferences().plugins) {
    const auto* table = plugin->rejection.empty() ? whole_table(plugin->table) : nullptr;
    if (table != nullptr && table->dlpack_device_type == type && index >= 0) {
      return NativeDevice(host.device(*plugin, index));
    }
  }
  throw BadArgument{fmt::format(
      "expected memory of the host or of a backend, got device {} of type {}", index, type)};
}

core::Device* NativeDevice::place_of(const Tensor& x) {
  const core::TensorData& data = core::data(x);
  core::Device* device = data.placement.device;
  if (data.storage->is_lent() && data.storage->bytes() != 0) {
    device = data.storage->home();
  } else if (device == nullptr) {
    device = data.storage->holder();
  }
  const bool shares = device != nullptr && whole_table(device->table()) != nullptr;
  return shares && device->available() ? device : nullptr;
}

void* NativeDevice::address(void* buffer) const { return table_.address(device_.handle(), buffer); }

void* NativeDevice::queue() const {
  void* queue = table_.queue(device_.handle());
  if (queue == nullptr) {
    device_.synchronize();  // It has the reason, if the device is lost.
    core::fail<PluginError>("{} could not start its queue", device_.name());
  }
  return queue;
}

void NativeDevice::hand_over(void* queue) const {
  core::Message message;
  device_.check(table_.hand_over(device_.handle(), queue, message), "to_dlpack", message);
}

void NativeDevice::take_over(void* queue) const {
  core::Message message;
  device_.check(table_.take_over(device_.handle(), queue, message), "from_dlpack", message);
}

}  // namespace tenon::c_api
