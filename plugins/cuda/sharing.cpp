#include "sharing.hpp"

#include <fmt/core.h>

#include <string_view>

#include "device.hpp"
#include "gpu/table.hpp"

namespace tenon::cuda {
namespace {

using gpu::in_session;

constexpr std::int32_t dlpack_cuda = 2;

Block* adopt(Device& device, void* native, std::uint64_t bytes) {
  static_cast<void>(device.context());
  const auto address = reinterpret_cast<CUdeviceptr>(native);
  // A kernel that met a wrong address would cost the process all of its devices.
  for (const CUdeviceptr end : {address, address + bytes - 1}) {
    int index = -1;
    const CUresult result =
        driver().cuPointerGetAttribute(&index, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, end);
    if (result != CUDA_ERROR_INVALID_VALUE) {
      check(result, "asking about an address");
    }
    if (index != device.args().device_index) {
      throw plugin::Failure(
          TENON_FAILED, fmt::format("the {} bytes at {} are not memory of cuda:{}", bytes, native,
                                    device.args().device_index));
    }
  }
  return new Block{address, 0};
}

/// Lets copies go from card to card, where they can. Otherwise the driver goes through the host.
void try_to_reach(const Device& device, CUdevice peer, CUcontext peer_context) {
  int can_reach = 0;
  driver().cuDeviceCanAccessPeer(&can_reach, device.traits().device, peer);
  if (can_reach != 0) {
    driver().cuCtxEnablePeerAccess(peer_context, 0);
  }
}

/// No thread holds two devices at once, so copies in both directions cannot deadlock.
void copy_between(Device& target, const Block& to, Device& source, const Block& from,
                  std::uint64_t bytes) {
  CUcontext origin = nullptr;
  Event event;
  {
    const gpu::Session session(source);
    origin = source.context().get();
    event = source.stream().mark();
  }
  {
    const gpu::Session session(target);
    const Stream& stream = target.stream();
    stream.wait_for(event.get());
    if (CUcontext own = target.context().get(); own == origin) {
      check(driver().cuMemcpyDtoDAsync(to.address, from.address, bytes, stream.get()),
            "copying on the device");
    } else {
      try_to_reach(target, source.traits().device, origin);
      check(driver().cuMemcpyPeerAsync(to.address, own, from.address, origin, bytes, stream.get()),
            "copying between devices");
    }
    event = stream.mark();
  }
  const gpu::Session session(source);
  source.stream().wait_for(event.get());
}

Device& device_of(void* handle) { return static_cast<Device&>(*static_cast<gpu::Device*>(handle)); }

template <void (Stream::*order)(CUstream) const>
tenon_status order_streams(void* handle, void* other, tenon_error* error) {
  return in_session<Device>(handle, error, [&](Device& device) {
    if (!is_no_stream(other)) {
      (device.stream().*order)(static_cast<CUstream>(other));
    }
  });
}

void* expose(void* /*handle*/, void* buffer) {
  block_of(buffer).is_exposed = true;
  return pointer_to({.buffer = buffer});
}

void* queue_of(void* handle) {
  void* queue = nullptr;
  tenon_error ignored{sizeof ignored};
  in_session<Device>(handle, &ignored, [&](Device& device) { queue = device.stream().get(); });
  return queue;
}

constexpr tenon_native_table native{.struct_size = sizeof(tenon_native_table),
                                    .dlpack_device_type = dlpack_cuda,
                                    .address = expose,
                                    .hand_over = order_streams<&Stream::hand_over>,
                                    .take_over = order_streams<&Stream::take_over>,
                                    .queue = queue_of};

}  // namespace

void add_sharing_slots(tenon_plugin& table) {
  table.asarray = [](void* handle, void* memory, std::uint64_t bytes, void** buffer,
                     tenon_error* error) {
    return in_session<Device>(handle, error,
                              [&](Device& device) { *buffer = adopt(device, memory, bytes); });
  };
  table.to_device = [](void* handle, void* buffer, void* source, void* source_buffer,
                       std::uint64_t bytes, tenon_error* error) {
    return plugin::guard(error, [&] {
      copy_between(device_of(handle), block_of(buffer), device_of(source), block_of(source_buffer),
                   bytes);
    });
  };
  table.record_event = [](void* handle, void** event, tenon_error* error) {
    return in_session<Device>(handle, error,
                              [&](Device& device) { *event = device.stream().mark().release(); });
  };
  table.wait_event = [](void* handle, void* event, tenon_error* error) {
    return in_session<Device>(handle, error, [&](Device& device) {
      device.stream().wait_for(static_cast<CUevent>(event));
    });
  };
  table.release_event = [](void* handle, void* event) {
    tenon_error ignored{sizeof ignored};
    in_session(handle, &ignored,
               [&](gpu::Device& /*device*/) { const Event owner(static_cast<CUevent>(event)); });
  };
  table.extension = [](const char* name) -> const void* {
    return std::string_view(name) == "native" ? &native : nullptr;
  };
}

}  // namespace tenon::cuda
