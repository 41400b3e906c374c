#include "device/pool.hpp"

#include <new>

namespace tenon::cpu {

void* Pool::allocate(std::uint64_t bytes) { return ::operator new(bytes, std::align_val_t{64}); }

void Pool::release(void* block, std::uint64_t /*bytes*/) noexcept {
  ::operator delete(block, std::align_val_t{64});
}

void Pool::trim() noexcept {}

void Pool::report(tenon_usage& /*usage*/) {}

}  // namespace tenon::cpu
