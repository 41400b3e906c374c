// Philox blocks, and the numbers made of them, a batch at a time.
#pragma once

#include <array>
#include <cstdint>
#include <tenon/dtype.hpp>

#include "device/isa.hpp"

namespace tenon::cpu::random {

/// Each field holds two 32-bit words for each block, the first of them in its low half.
struct Batch {
  static constexpr std::int64_t capacity = 256;
  /// The vector code works on up to this many blocks at once.
  static constexpr std::int64_t group = 32;

  alignas(64) std::array<std::uint64_t, capacity> positions;
  alignas(64) std::array<std::uint64_t, capacity> nonces;
  alignas(64) std::array<std::uint64_t, capacity> keys;
  std::int64_t size = 0;
  /// If set, the first entry describes every block, and their positions count up from its own.
  bool consecutive = false;
};

inline constexpr std::int64_t block_bytes = 16;

/// Floats, uniform or normal, or uint64 below `range`.
struct Distribution {
  DType dtype;
  bool normal;
  std::uint64_t range;  ///< 0 stands for 2^64.
};

/// Needs room for `block_bytes` for each block, up to a whole group. Floats fill it, and integers
/// its first half.
void generate(const Isa& isa, const Batch& batch, const Distribution& wanted, void* numbers);

}  // namespace tenon::cpu::random
