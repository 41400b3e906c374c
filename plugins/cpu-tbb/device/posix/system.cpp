#include "device/system.hpp"

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstddef>
#include <cstdlib>

namespace tenon::cpu {

std::uint64_t physical_memory() {
  const long pages = sysconf(_SC_PHYS_PAGES);
  return pages > 0 ? static_cast<std::uint64_t>(pages) * sysconf(_SC_PAGESIZE) : INT64_MAX;
}

void* system_allocate(std::uint64_t size) {
  if (size < mapped_size) {
    return std::aligned_alloc(block_alignment, size);
  }
  constexpr std::uint64_t huge_page = 2U << 20U;
  void* mapping =
      mmap(nullptr, size + huge_page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) {
    return nullptr;
  }
  // Only an aligned range can be a huge page, so the slack on either side goes back.
  const std::uint64_t lead = -reinterpret_cast<std::uintptr_t>(mapping) % huge_page;
  std::byte* block = static_cast<std::byte*>(mapping) + lead;
  if (lead != 0) {
    munmap(mapping, lead);
  }
  munmap(block + size, huge_page - lead);
#ifdef MADV_HUGEPAGE
  madvise(block, size, MADV_HUGEPAGE);
#endif
  return block;
}

void system_free(void* block, std::uint64_t size) {
  if (size < mapped_size) {
    std::free(block);
  } else {
    munmap(block, size);
  }
}

bool system_clear([[maybe_unused]] void* block, [[maybe_unused]] std::uint64_t size) {
#ifdef __linux__
  return madvise(block, size, MADV_DONTNEED) == 0;
#else
  return false;  // Elsewhere that advice may leave the contents.
#endif
}

void on_fork(void (*before)(), void (*in_parent)(), void (*in_child)()) {
  pthread_atfork(before, in_parent, in_child);
}

}  // namespace tenon::cpu
