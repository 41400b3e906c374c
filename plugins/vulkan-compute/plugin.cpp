// vulkan-compute's table. Its kernels are the shared ones of sdk/gpu.
#include <tenon/plugin.h>

#include <array>
#include <tenon/plugin/guard.hpp>

#include "device.hpp"
#include "exit.hpp"
#include "gpu/table.hpp"

namespace tenon::vulkan {
namespace {

constexpr std::array<const char*, 5> param_names{"validate", "minimal", "wide", "staging", nullptr};

tenon_plugin make_table() {
  tenon_plugin table = gpu::common_table();
  table.backend_name = "vulkan-compute";
  table.description = "Compute shaders for any vendor's GPU (Vulkan 1.1 and later)";
  table.device_prefix = "vulkan";
  table.param_names = param_names.data();
  table.priority = 10;
  table.device_count = [](std::int32_t* count, tenon_error* error) {
    return plugin::guard(error,
                         [&] { *count = static_cast<std::int32_t>(Instance().devices().size()); });
  };
  table.open = [](const tenon_open_args* args, void** device, tenon_error* error) {
    return plugin::guard(error, [&] { *device = static_cast<gpu::Device*>(new Device(*args)); });
  };
  return table;
}

}  // namespace
}  // namespace tenon::vulkan

const tenon_plugin* tenon_plugin_init(uint32_t /*host_abi_version*/) {
  static const tenon_plugin table = tenon::vulkan::make_table();
  tenon::vulkan::watch_for_exit();
  return &table;
}
