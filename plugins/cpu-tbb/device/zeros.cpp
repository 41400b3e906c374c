#include "device/zeros.hpp"

#include <cstring>

#include "device/system.hpp"

namespace tenon::cpu {

void* allocate_zeros(Pool& pool, Threads& threads, std::uint64_t bytes) {
  // Beyond the caches, the system clears a page at its first touch about as fast as this would.
  constexpr std::uint64_t fewest_lazy_bytes = 32U << 20U;
  static_assert(fewest_lazy_bytes >= mapped_size);
  constexpr std::int64_t grain = 512 << 10;

  auto* block = static_cast<std::byte*>(pool.allocate(bytes));
  if (bytes >= fewest_lazy_bytes && system_clear(block, bytes)) {
    return block;
  }
  try {
    threads.parallel_for(
        static_cast<std::int64_t>(bytes), grain,
        [&](std::int64_t begin, std::int64_t end) { std::memset(block + begin, 0, end - begin); });
  } catch (...) {
    pool.release(block, bytes);
    throw;
  }
  return block;
}

}  // namespace tenon::cpu
