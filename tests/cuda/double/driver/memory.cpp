// Device memory and pinned memory. A device address is a host address with a tag in its high bits,
// so the host crashes on it, and each allocation ends at a page that nobody can reach.
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <map>

#include "driver/state.hpp"

using namespace cuda_double;

namespace {

constexpr std::uint64_t tag = std::uint64_t{0x5EED} << 48U;
constexpr std::size_t driver_alignment = 256;
/// New memory is filled with NaNs, but a huge block stays untouched beyond this.
constexpr std::size_t most_garbage = 16 << 20;

constexpr std::size_t round_up(std::size_t n, std::size_t step) {
  return (n + step - 1) / step * step;
}

struct Allocation : Resource {
  explicit Allocation(std::size_t size) : bytes(size) {
    const std::size_t page = getpagesize();
    const std::size_t usable = round_up(bytes, page);
    mapped_bytes = usable + page;
    mapping = mmap(nullptr, mapped_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    require(mapping != MAP_FAILED && mprotect(mapping, usable, PROT_READ | PROT_WRITE) == 0,
            "the host has the memory");
    first = static_cast<std::byte*>(mapping) + usable - round_up(bytes, driver_alignment);
  }
  ~Allocation() { munmap(mapping, mapped_bytes); }

  std::size_t bytes;
  std::size_t mapped_bytes;
  void* mapping;
  std::byte* first;
};

/// By address, which for pinned memory has no tag.
using Allocations = std::map<std::uint64_t, std::unique_ptr<Allocation>, std::greater<>>;

Allocations& allocations() {
  static auto& all = *new Allocations;
  return all;
}

const Allocation* find(std::uint64_t address, std::size_t bytes) {
  const auto found = allocations().lower_bound(address);
  const bool holds =
      found != allocations().end() && address - found->first + bytes <= found->second->bytes;
  return holds ? found->second.get() : nullptr;
}

std::byte* untagged(std::uint64_t address) {
  return reinterpret_cast<std::byte*>(address ^ tag);  // NOLINT(performance-no-int-to-ptr)
}

std::byte* on_device(std::uint64_t address, std::size_t bytes, CUcontext context) {
  const Allocation* allocation = find(address, bytes);
  require((address & tag) == tag && allocation != nullptr, "the bytes are allocated on a device");
  require(allocation->context == context, "the memory is of the context that uses it");
  return untagged(address);
}

std::byte* on_device(std::uint64_t address, std::size_t bytes) {
  return on_device(address, bytes, working_context());
}

template <class Pointer>
Pointer pinned(Pointer pointer, std::size_t bytes) {
  require(find(reinterpret_cast<std::uint64_t>(pointer), bytes) != nullptr,
          "the host's side of a queued copy is pinned");
  return pointer;
}

/// It does not wait, so work that still needs the memory is caught.
CUresult free_allocation(const char* name, std::uint64_t address) {
  return static_cast<CUresult>(call(name, [&] {
    const auto found = allocations().find(address);
    require(found != allocations().end(), "the address is that of an allocation");
    found->second->context->allocated_bytes -= (address & tag) == tag ? found->second->bytes : 0;
    allocations().erase(found);
    return lost();
  }));
}

template <class Work>
CUresult queue(const char* name, CUstream stream, const Work& work) {
  return driver_call(name, [&] { enqueue(stream, work); });
}

}  // namespace

std::byte* cuda_double::translate(std::uint64_t address) {
  const Allocation* allocation = (address & tag) == tag ? find(address, 1) : nullptr;
  return allocation != nullptr && allocation->context == working_context() ? untagged(address)
                                                                           : nullptr;
}

std::byte* cuda_double::resolve(const void* pointer, std::size_t bytes, std::size_t alignment) {
  const auto address = reinterpret_cast<std::uint64_t>(pointer);
  require(address % alignment == 0, "a pointer is aligned");
  return on_device(address, bytes);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

CUresult cuMemAlloc(CUdeviceptr* address, std::size_t bytes) {
  return driver_call(__func__, [&] {
    require(bytes > 0, "an allocation is not empty");
    std::size_t total = 0;
    cuDeviceTotalMem(&total, current_context()->device);
    if (bytes > total - current_context()->allocated_bytes) {
      return CUDA_ERROR_OUT_OF_MEMORY;
    }
    current_context()->allocated_bytes += bytes;
    auto allocation = std::make_unique<Allocation>(bytes);
    std::memset(allocation->first, 0xFF, std::min(bytes, most_garbage));
    *address = reinterpret_cast<std::uint64_t>(allocation->first) | tag;
    allocations()[*address] = std::move(allocation);
    return CUDA_SUCCESS;
  });
}

CUresult cuMemHostAlloc(void** pointer, std::size_t bytes, unsigned /*flags*/) {
  return driver_call(__func__, [&] {
    auto allocation = std::make_unique<Allocation>(bytes);
    *pointer = allocation->first;
    allocations()[reinterpret_cast<std::uint64_t>(*pointer)] = std::move(allocation);
  });
}

CUresult cuMemFree(CUdeviceptr address) { return free_allocation(__func__, address); }

CUresult cuMemFreeHost(void* pointer) {
  return free_allocation(__func__, reinterpret_cast<std::uint64_t>(pointer));
}

CUresult cuPointerGetAttribute(void* value, CUpointer_attribute which, CUdeviceptr address) {
  return driver_call(__func__, [&] {
    require(which == CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, "the double has the attribute");
    const Allocation* allocation = find(address, 1);
    if (allocation == nullptr) {
      return CUDA_ERROR_INVALID_VALUE;
    }
    *static_cast<int*>(value) = allocation->context->device;
    return CUDA_SUCCESS;
  });
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, std::size_t bytes, CUstream stream) {
  return queue(__func__, stream,
               [=] { std::memcpy(on_device(to, bytes), pinned(from, bytes), bytes); });
}

CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, std::size_t bytes, CUstream stream) {
  return queue(__func__, stream,
               [=] { std::memcpy(pinned(to, bytes), on_device(from, bytes), bytes); });
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, std::size_t bytes, CUstream stream) {
  return queue(__func__, stream,
               [=] { std::memcpy(on_device(to, bytes), on_device(from, bytes), bytes); });
}

CUresult cuMemcpyPeerAsync(CUdeviceptr to, CUcontext to_context, CUdeviceptr from,
                           CUcontext from_context, std::size_t bytes, CUstream stream) {
  return queue(__func__, stream, [=] {
    std::memcpy(on_device(to, bytes, to_context), on_device(from, bytes, from_context), bytes);
  });
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, std::size_t bytes, CUstream stream) {
  return queue(__func__, stream, [=] { std::memset(on_device(to, bytes), value, bytes); });
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
