// cpu-tbb's table. Slots that are left out (copy, abs, mean, ...) are best served by `map`.
#include <tenon/plugin.h>

#include <array>
#include <memory>
#include <tenon/plugin/guard.hpp>

#include "convolve/convolve.hpp"
#include "device/capabilities.hpp"
#include "device/device.hpp"
#include "device/zeros.hpp"
#include "fft/fft.hpp"
#include "linalg/factorings.hpp"
#include "linalg/linalg.hpp"
#include "map/join.hpp"
#include "map/map.hpp"
#include "order/order.hpp"
#include "random/random.hpp"

namespace tenon::cpu {
namespace {

using plugin::guard;
using plugin::kernel;

Device& device_of(void* device) { return *static_cast<Device*>(device); }

tenon_status open_device(const tenon_open_args* args, void** result, tenon_error* error) {
  return guard(error, [&] {
    auto device = std::make_unique<Device>(*args);
    device->capabilities = describe(*device);
    *result = device.release();
  });
}

tenon_status allocate(void* device, std::uint64_t bytes, void** buffer, tenon_error* error) {
  return guard(error, [&] { *buffer = device_of(device).pool.allocate(bytes); });
}

constexpr std::array<const char*, 2> param_names{"isa", nullptr};

constexpr tenon_plugin make_table() {
  tenon_plugin table{};
  table.struct_size = sizeof table;
  table.abi_version = TENON_ABI_VERSION;
  table.backend_name = "cpu-tbb";
#ifdef TENON_WITHOUT_SLEEF
  table.description = "Vectorised, threaded CPU kernels (oneTBB, Highway)";
#else
  table.description = "Vectorised, threaded CPU kernels (oneTBB, Highway, SLEEF, OpenBLAS)";
#endif
  table.param_names = param_names.data();
  table.priority = -10;

  table.open = open_device;
  table.close = [](void* device) { delete static_cast<Device*>(device); };
  table.capabilities = [](void* device) { return device_of(device).capabilities.c_str(); };

  table.empty = allocate;
  table.zeros = [](void* device, std::uint64_t bytes, void** buffer, tenon_error* error) {
    return guard(error, [&] {
      *buffer = allocate_zeros(device_of(device).pool, device_of(device).threads, bytes);
    });
  };
  table.release = [](void* device, void* buffer, std::uint64_t bytes) {
    device_of(device).pool.release(buffer, bytes);
  };
  table.empty_cache = [](void* device) {
    device_of(device).fft_plans.clear();
    device_of(device).pool.trim();
  };
  table.usage = [](void* device, tenon_usage* usage) { device_of(device).pool.report(*usage); };

  table.fft = kernel<Device, fft>;
  table.sort = kernel<Device, sort>;
  table.scan = kernel<Device, scan>;
  table.gather = kernel<Device, gather>;
  table.scatter = kernel<Device, scatter>;
  table.search = kernel<Device, search>;
  table.repeat = kernel<Device, repeat>;
  table.interp = kernel<Device, interp>;
  table.convolve = kernel<Device, convolve>;
  table.concatenate = kernel<Device, map::join>;
  table.stack = kernel<Device, map::join>;
  table.map = kernel<Device, map::run>;
  table.randn = kernel<Device, random::draw>;
  table.random = kernel<Device, random::draw>;

  table.supports = kernel<Device, supports>;
  table.matmul = kernel<Device, matmul>;
  table.einsum = kernel<Device, einsum>;
  table.cholesky = kernel<Device, cholesky>;
  table.solve = kernel<Device, solve_by_lu>;
  table.inv = kernel<Device, solve_by_lu>;
  table.det = kernel<Device, solve_by_lu>;
  table.lu = kernel<Device, lu>;
  table.qr = kernel<Device, qr>;
  table.eigh = kernel<Device, eigh>;
  table.eig = kernel<Device, eig>;
  table.svd = kernel<Device, svd>;

  return table;
}

constexpr tenon_plugin table = make_table();

}  // namespace
}  // namespace tenon::cpu

const tenon_plugin* tenon_plugin_init(uint32_t /*host_abi_version*/) { return &tenon::cpu::table; }
