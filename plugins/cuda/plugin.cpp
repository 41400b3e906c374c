// cuda's table: the shared kernels of sdk/gpu, and NVIDIA's libraries where they are faster.
#include <tenon/plugin.h>

#include <array>

#include "device.hpp"
#include "gpu/slots/slots.hpp"
#include "gpu/table.hpp"
#include "sharing.hpp"
#include "slots/slots.hpp"

namespace tenon::cuda {
namespace {

constexpr std::array<const char*, 2> param_names{"own_kernels", nullptr};

tenon_status supports(void* handle, const tenon_call* call, tenon_error* error) {
  return plugin::guard(error, [&] {
    const Location& nvrtc = static_cast<Device*>(static_cast<gpu::Device*>(handle))->nvrtc();
    if (!nvrtc.is_found() && !needs_only_libraries(*call)) {
      plugin::decline("NVRTC is missing: " + nvrtc.problem);
    }
    gpu::supports(*call);
  });
}

tenon_status zeros(void* handle, std::uint64_t bytes, void** buffer, tenon_error* error) {
  return gpu::in_session<Device>(handle, error, [&](Device& device) {
    CUstream stream = device.stream().get();
    void* made = device.allocate(bytes);
    const CUresult result = driver().cuMemsetD8Async(block_of(made).address, 0, bytes, stream);
    if (result != CUDA_SUCCESS) {
      device.release(made);
    }
    check(result, "clearing memory");
    *buffer = made;
  });
}

tenon_plugin make_table() {
  tenon_plugin table = gpu::common_table();
  table.backend_name = "cuda";
  table.description = "NVIDIA GPUs, through NVRTC, cuBLAS, cuFFT and cuSOLVER";
  table.device_prefix = "cuda";
  table.param_names = param_names.data();
  table.priority = 20;
  table.device_count = [](std::int32_t* count, tenon_error* error) {
    return plugin::guard(error, [&] { *count = device_count(); });
  };
  table.open = [](const tenon_open_args* args, void** device, tenon_error* error) {
    return plugin::guard(error, [&] { *device = static_cast<gpu::Device*>(new Device(*args)); });
  };
  table.supports = supports;
  table.zeros = zeros;
  table.matmul = gpu::slot<matmul, Device>;
  table.fft = gpu::slot<fft, Device>;
  table.cholesky = gpu::slot<cholesky, Device>;
  table.solve = gpu::slot<solve, Device>;
  table.det = gpu::slot<det, Device>;
  table.lu = gpu::slot<lu, Device>;
  table.qr = gpu::slot<qr, Device>;
  table.eigh = gpu::slot<eigh, Device>;
  table.eig = gpu::slot<eig, Device>;
  table.svd = gpu::slot<svd, Device>;
  add_sharing_slots(table);
  return table;
}

}  // namespace
}  // namespace tenon::cuda

const tenon_plugin* tenon_plugin_init(uint32_t /*host_abi_version*/) {
  static const tenon_plugin table = tenon::cuda::make_table();
  return &table;
}
