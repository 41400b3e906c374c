// Moves between strided and contiguous elements.
#pragma once

#include <cstdint>
#include <tenon/plugin/loop.hpp>

namespace tenon::cpu::map {

/// A box of elements with two sets of strides, in elements: the target's, then the source's.
using Transfer = plugin::Loop<2>;

/// The target is either exactly the source or apart from it. Uses `transfer` up.
void copy(Transfer& transfer, void* target, const void* source, std::int64_t itemsize);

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
