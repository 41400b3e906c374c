#pragma once

#include <cstdint>

#include "device/pool.hpp"
#include "device/threads.hpp"

namespace tenon::cpu {

/// A block from the pool that reads as zeros. A large one takes no memory until it is touched.
void* allocate_zeros(Pool& pool, Threads& threads, std::uint64_t bytes);

}  // namespace tenon::cpu
