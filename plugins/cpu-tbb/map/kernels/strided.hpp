// Moves between strided and contiguous elements.
#pragma once

#include <cstddef>
#include <cstdint>
#include <tenon/plugin/loop.hpp>

namespace tenon::cpu::map {

/// A box of elements with two sets of strides, in elements: the target's, then the source's.
using Transfer = plugin::Loop<2>;

/// Quicker loops for elements of one size, on one instruction set. Any may be null.
struct VectorMoves {
  /// Packs the first elements of a line whose stride is not 1, and returns how many.
  std::int64_t (*gather)(std::byte* target, const std::byte* source, std::int64_t stride,
                         std::int64_t count) = nullptr;
  /// Fills a matrix with the source's columns. Both sides are at least `side`. Pitches are in
  /// bytes.
  void (*transpose)(std::byte* target, std::int64_t target_pitch, const std::byte* source,
                    std::int64_t source_pitch, std::int64_t rows, std::int64_t columns) = nullptr;
  std::int64_t side = 0;
};

/// The target is either exactly the source or apart from it. Uses `transfer` up.
void copy(Transfer& transfer, void* target, const void* source, std::int64_t itemsize,
          const VectorMoves& moves = {});

/// Writes each element's offset in the source, plus `first`. Uses `transfer` up.
void write_offsets(Transfer& transfer, std::int64_t* target, std::int64_t first);

/// Repeats one element.
void fill(void* target, const void* element, std::int64_t count, std::int64_t itemsize);

/// Copies `count` elements, and repeats the first of them up to `padded_count`.
void pad(void* target, std::int64_t padded_count, const void* source, std::int64_t count,
         std::int64_t itemsize);

/// The library's memcpy. Inlined for a small size, that becomes an instruction that is slow to
/// start.
void copy_bytes(void* target, const void* source, std::int64_t bytes);

}  // namespace tenon::cpu::map
