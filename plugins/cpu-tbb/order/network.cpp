#include "order/network.hpp"

#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "order/network.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tenon::cpu::order::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Puts columns i and i + distance in order, for every i whose `bit` is that of `first`.
template <class Key>
HWY_INLINE void exchange(Key* columns, std::int64_t length, std::int64_t bit, std::int64_t first,
                         std::int64_t distance) {
  constexpr int rows = network_rows<Key>;
  constexpr hn::CappedTag<Key, rows> tag;
  Key* const low = columns + (first * rows);
  Key* const high = low + (distance * rows);
  for (std::int64_t i = 0; i < length - first - distance; i = (i + bit + 1) & ~bit) {
#pragma GCC unroll 8
    for (int row = 0; row < rows; row += hn::MaxLanes(tag)) {
      const auto a = hn::LoadU(tag, low + (i * rows) + row);
      const auto b = hn::LoadU(tag, high + (i * rows) + row);
      hn::StoreU(hn::Min(a, b), tag, low + (i * rows) + row);
      hn::StoreU(hn::Max(a, b), tag, high + (i * rows) + row);
    }
  }
}

/// Batcher's merge exchange, which suits any length.
template <class Key>
HWY_INLINE void run_network(Key* keys, std::int64_t length, Key* columns) {
  constexpr int rows = network_rows<Key>;
  for (std::int64_t i = 0; i < length; ++i) {
#pragma GCC unroll 8
    for (int row = 0; row < rows; ++row) {
      columns[(i * rows) + row] = keys[(row * length) + i];
    }
  }
  const auto top =
      static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(length - 1)));
  for (std::int64_t bit = top; bit > 0; bit /= 2) {
    exchange(columns, length, bit, 0, bit);
    for (std::int64_t reach = top; reach > bit; reach /= 2) {
      exchange(columns, length, bit, bit, reach - bit);
    }
  }
  for (std::int64_t i = 0; i < length; ++i) {
#pragma GCC unroll 8
    for (int row = 0; row < rows; ++row) {
      keys[(row * length) + i] = columns[(i * rows) + row];
    }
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
