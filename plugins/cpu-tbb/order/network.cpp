#include "order/network.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "order/network.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tenon::cpu::order::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class Key>
using Tag = hn::CappedTag<Key, network_rows<Key>>;

/// Interleaves the two halves of `from`, or undoes that. Once for each bit of the row's number,
/// this transposes rows of any length.
template <bool undo, class Key>
HWY_INLINE void riffle(const Key* from, Key* to, std::int64_t half) {
  constexpr Tag<Key> tag;
  constexpr std::int64_t lanes = hn::MaxLanes(tag);
  for (std::int64_t next = 0; next < half; next += lanes) {
    const std::int64_t i = HWY_MIN(next, half - lanes);
    if constexpr (undo) {
      hn::Vec<Tag<Key>> even;
      hn::Vec<Tag<Key>> odd;
      hn::LoadInterleaved2(tag, from + (2 * i), even, odd);
      hn::StoreU(even, tag, to + i);
      hn::StoreU(odd, tag, to + half + i);
    } else {
      hn::StoreInterleaved2(hn::LoadU(tag, from + i), hn::LoadU(tag, from + half + i), tag,
                            to + (2 * i));
    }
  }
}

/// The steps of a bitonic merge among `count` vectors. An `opening` merge is of two ascending
/// halves, so its first step pairs each vector with its mirror image.
template <bool opening, int count, class V>
HWY_INLINE void merge(V (&vectors)[count]) {
  constexpr int steps = std::countr_zero(unsigned{count});
#pragma GCC unroll 3
  for (int step = 1; step <= steps; ++step) {
    const int partner = opening && step == 1 ? count - 1 : count >> step;
#pragma GCC unroll 8
    for (int i = 0; i < count; ++i) {
      if (i < (i ^ partner)) {
        const V lesser = hn::Min(vectors[i], vectors[i ^ partner]);
        vectors[i ^ partner] = hn::Max(vectors[i], vectors[i ^ partner]);
        vectors[i] = lesser;
      }
    }
  }
}

/// Takes each `block` of columns through as many steps as `count` registers allow. Blocks that
/// hold nothing but padding are in order already.
template <bool opening, int count, class Key>
HWY_NOINLINE void merge_blocks(Key* columns, std::int64_t length, std::int64_t block) {
  constexpr int rows = network_rows<Key>;
  constexpr Tag<Key> tag;
  const std::int64_t stride = block / count * rows;
  for (Key* first = columns; first < columns + (length * rows); first += block * rows) {
    for (std::int64_t low = 0; low < stride; low += hn::MaxLanes(tag)) {
      const std::int64_t high = opening ? low ^ (stride - rows) : low;
      hn::Vec<Tag<Key>> vectors[count];
#pragma GCC unroll 8
      for (int i = 0; i < count; ++i) {
        vectors[i] = hn::LoadU(tag, first + (i * stride) + (i < count / 2 ? low : high));
      }
      merge<opening>(vectors);
#pragma GCC unroll 8
      for (int i = 0; i < count; ++i) {
        hn::StoreU(vectors[i], tag, first + (i * stride) + (i < count / 2 ? low : high));
      }
    }
  }
}

template <bool opening, class Key>
HWY_INLINE void merge_pass(Key* columns, std::int64_t length, std::int64_t block) {
  if (block == 2) {
    merge_blocks<opening, 2>(columns, length, block);
  } else if (block == 4) {
    merge_blocks<opening, 4>(columns, length, block);
  } else {
    merge_blocks<opening, 8>(columns, length, block);
  }
}

template <class Key>
HWY_INLINE void run_network(Key* keys, std::int64_t length, Key* spare) {
  constexpr int rows = network_rows<Key>;
  if (length == 1) {
    return;
  }
  for (int round = 1; round < rows; round *= 2) {
    riffle<false>(keys, spare, rows * length / 2);
    std::swap(keys, spare);
  }
  std::fill(keys + (rows * length), keys + network_room<Key>(length),
            std::numeric_limits<Key>::max());
  for (std::int64_t sorted = 1; sorted < length; sorted *= 2) {
    merge_pass<true>(keys, length, 2 * sorted);
    for (std::int64_t block = sorted / 4; block > 1; block /= 8) {
      merge_pass<false>(keys, length, block);
    }
  }
  for (int round = 1; round < rows; round *= 2) {
    riffle<true>(keys, spare, rows * length / 2);
    std::swap(keys, spare);
  }
}

void sort_narrow_rows(std::int32_t* rows, std::int64_t length, std::int32_t* work) {
  run_network(rows, length, work);
}

void sort_wide_rows(std::int64_t* rows, std::int64_t length, std::int64_t* work) {
  run_network(rows, length, work);
}

}  // namespace tenon::cpu::order::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::cpu::order {

HWY_EXPORT(sort_narrow_rows);
HWY_EXPORT(sort_wide_rows);

void sort_rows(const Isa& isa, std::int32_t* rows, std::int64_t length, std::int32_t* work) {
  TENON_FOR_ISA(sort_narrow_rows, isa)(rows, length, work);
}

void sort_rows(const Isa& isa, std::int64_t* rows, std::int64_t length, std::int64_t* work) {
  TENON_FOR_ISA(sort_wide_rows, isa)(rows, length, work);
}

}  // namespace tenon::cpu::order
#endif
