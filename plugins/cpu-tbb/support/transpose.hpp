// Transposing in the vectors that every architecture's baseline has.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace tenon::cpu {

/// Transposes a square of 16 bytes a side, of elements of 4 or 8 bytes. The pitches are in bytes.
template <std::int64_t size>
void transpose_square(std::byte* target, std::int64_t target_pitch, const std::byte* source,
                      std::int64_t source_pitch) {
  using Words [[gnu::vector_size(16)]] = std::uint32_t;
  const auto load = [&](int line) {
    Words words;
    std::memcpy(&words, source + (line * source_pitch), sizeof words);
    return words;
  };
  const auto store_halves = [&](int line, Words x, Words y) {
    const Words lower = __builtin_shufflevector(x, y, 0, 1, 4, 5);
    const Words upper = __builtin_shufflevector(x, y, 2, 3, 6, 7);
    std::memcpy(target + (line * target_pitch), &lower, sizeof lower);
    std::memcpy(target + ((line + 1) * target_pitch), &upper, sizeof upper);
  };
  const Words a = load(0);
  const Words b = load(1);
  if constexpr (size == 8) {
    store_halves(0, a, b);
  } else {
    const Words c = load(2);
    const Words d = load(3);
    store_halves(0, __builtin_shufflevector(a, b, 0, 4, 1, 5),
                 __builtin_shufflevector(c, d, 0, 4, 1, 5));
    store_halves(2, __builtin_shufflevector(a, b, 2, 6, 3, 7),
                 __builtin_shufflevector(c, d, 2, 6, 3, 7));
  }
}

}  // namespace tenon::cpu
