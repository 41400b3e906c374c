#include "device/system.hpp"

#include <malloc.h>
#include <windows.h>

namespace tenon::cpu {

std::uint64_t physical_memory() {
  MEMORYSTATUSEX memory{.dwLength = sizeof memory};
  return GlobalMemoryStatusEx(&memory) ? memory.ullTotalPhys : INT64_MAX;
}

void* system_allocate(std::uint64_t size) {
  return size < mapped_size ? _aligned_malloc(size, block_alignment)
                            : VirtualAlloc(nullptr, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
}

void system_free(void* block, std::uint64_t size) {
  if (size < mapped_size) {
    _aligned_free(block);
  } else {
    VirtualFree(block, 0, MEM_RELEASE);
  }
}

bool system_clear(void* /*block*/, std::uint64_t /*size*/) { return false; }

void on_fork(void (* /*before*/)(), void (* /*in_parent*/)(), void (* /*in_child*/)()) {}

}  // namespace tenon::cpu
