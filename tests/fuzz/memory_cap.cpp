#include "memory_cap.hpp"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <new>

namespace {

thread_local std::size_t largest_request = SIZE_MAX;

void* within_cap(std::size_t bytes, std::align_val_t alignment) {
  void* block = nullptr;
  const std::size_t boundary = std::max(static_cast<std::size_t>(alignment), sizeof block);
  return bytes <= largest_request && posix_memalign(&block, boundary, bytes) == 0 ? block : nullptr;
}

}  // namespace

tenon::fuzz::MemoryCap::MemoryCap(std::size_t bytes) { largest_request = bytes; }
tenon::fuzz::MemoryCap::~MemoryCap() { largest_request = SIZE_MAX; }

// The forms that tensors and containers use. The others stay ASan's, as does `delete`.

void* operator new(std::size_t bytes) {
  void* block = within_cap(bytes, std::align_val_t{alignof(std::max_align_t)});
  return block != nullptr ? block : throw std::bad_alloc();
}

void* operator new(std::size_t bytes, std::align_val_t alignment,
                   const std::nothrow_t& /*tag*/) noexcept {
  return within_cap(bytes, alignment);
}

extern "C" [[gnu::visibility("default")]] const char* __asan_default_options() {  // NOLINT
  return "alloc_dealloc_mismatch=0:new_delete_type_mismatch=0:allocator_may_return_null=1";
}
