// Devices and their primary contexts.
#include <array>
#include <cstdio>
#include <vector>

#include "driver/state.hpp"

using namespace cuda_double;

namespace {

constexpr int most_devices = 2;
bool is_initialised = false;

/// Plain data, which outlasts the thread's destructors.
thread_local std::array<CUcontext, 16> context_stack;
thread_local std::size_t context_depth = 0;

int device_count() { return static_cast<int>(setting("CUDA_DOUBLE_DEVICES", most_devices)); }

CUcontext primary(CUdevice device) {
  static auto* const contexts = new std::array<CUctx_st, most_devices>;
  return &contexts->at(device);
}

template <class Body>
CUresult on_device(const char* name, CUdevice device, const Body& body) {
  return static_cast<CUresult>(call(name, [&] {
    require(is_initialised, "cuInit comes first");
    require(device >= 0 && device < device_count(), "the device exists");
    body();
    return CUDA_SUCCESS;
  }));
}

int attribute(CUdevice_attribute which) {
  switch (which) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
      return architecture() / 10;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
      return architecture() % 10;
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X:
      return static_cast<int>(setting("CUDA_DOUBLE_GRID", 0x7FFF'FFFF));
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT:
    case CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE:
    case CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH:
      return 0;
    default:
      require(false, "the attribute is one that the double has");
      return 0;
  }
}

}  // namespace

int cuda_double::architecture() {
  return static_cast<int>(setting("CUDA_DOUBLE_ARCHITECTURE", 90));
}

CUcontext cuda_double::current_context() {
  require(context_depth > 0, "a context is current");
  require(context_stack[context_depth - 1]->references > 0, "the current context is retained");
  return context_stack[context_depth - 1];
}

Resource::Resource() : context(current_context()) { ++context->resources; }

Resource::~Resource() {
  require_current();
  --context->resources;
}

void Resource::require_current() const {
  require(current_context() == context, "a resource's own context is current");
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

CUresult cuInit(unsigned flags) {
  return static_cast<CUresult>(call(__func__, [&] {
    require(flags == 0, "the flags are 0");
    is_initialised = device_count() > 0;
    return is_initialised ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
  }));
}

CUresult cuDriverGetVersion(int* version) {
  return static_cast<CUresult>(call(__func__, [&] {
    *version = static_cast<int>(setting("CUDA_DOUBLE_VERSION", CUDA_VERSION));
    return CUDA_SUCCESS;
  }));
}

CUresult cuGetErrorName(CUresult error, const char** name) {
  thread_local std::array<char, 32> text;
  std::snprintf(text.data(), text.size(), "CUDA_ERROR_%d", static_cast<int>(error));
  *name = text.data();
  return CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult /*error*/, const char** text) {
  *text = "an error of the test double";
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int* count) {
  return on_device(__func__, 0, [&] { *count = device_count(); });
}

CUresult cuDeviceGet(CUdevice* device, int index) {
  return on_device(__func__, index, [&] { *device = index; });
}

CUresult cuDeviceGetName(char* name, int room, CUdevice device) {
  return on_device(__func__, device, [&] { std::snprintf(name, room, "Test double (no GPU)"); });
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute which, CUdevice device) {
  return on_device(__func__, device, [&] { *value = attribute(which); });
}

CUresult cuDeviceTotalMem(std::size_t* bytes, CUdevice device) {
  return on_device(__func__, device, [&] { *bytes = setting("CUDA_DOUBLE_MEMORY", 1L << 30); });
}

CUresult cuDeviceCanAccessPeer(int* can, CUdevice device, CUdevice peer) {
  return on_device(__func__, device, [&] { *can = device != peer ? 1 : 0; });
}

CUresult cuCtxEnablePeerAccess(CUcontext peer, unsigned flags) {
  return driver_call(__func__, [&] {
    require(peer != current_context() && flags == 0, "the peer is another, and the flags are 0");
  });
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  return on_device(__func__, device, [&] {
    *context = primary(device);
    if ((*context)->references++ == 0) {
      (*context)->device = device;
      (*context)->default_queue = make_queue(*context);
    }
  });
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
  return on_device(__func__, device, [&] {
    CUctx_st& context = *primary(device);
    require(context.references-- > 0, "the context is retained");
    require(context.references > 0 || context.resources == 0, "all in the context has been freed");
  });
}

CUresult cuCtxPushCurrent(CUcontext context) {
  return on_device(__func__, 0, [&] {
    require(context != nullptr && context->references > 0, "the context is retained");
    require(context_depth < context_stack.size(), "each push has its pop");
    context_stack[context_depth++] = context;
  });
}

CUresult cuCtxPopCurrent(CUcontext* context) {
  return on_device(__func__, 0, [&] {
    *context = current_context();
    --context_depth;
  });
}

CUresult cuCtxGetCurrent(CUcontext* context) {
  *context = context_depth > 0 ? context_stack[context_depth - 1] : nullptr;
  return CUDA_SUCCESS;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
