#include "order/quick_kernels.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "order/quick_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tenon::cpu::order::HWY_NAMESPACE {

/// With no branch on the data.
template <class Key>
std::int64_t split_singly(Key* keys, std::int64_t count, Key pivot) {
  std::int64_t below = 0;
  for (std::int64_t i = 0; i < count; ++i) {
    const Key key = keys[i];
    keys[i] = keys[below];
    keys[below] = key;
    below += key < pivot ? 1 : 0;
  }
  return below;
}

#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2

namespace hn = hwy::HWY_NAMESPACE;

/// The comparisons of Batcher's odd-even merge sort, and their number.
template <int size>
constexpr auto batcher_pairs() {
  std::array<std::array<int, 2>, 64> pairs{};
  int count = 0;
  for (int sorted = 1; sorted < size; sorted *= 2) {
    for (int gap = sorted; gap > 0; gap /= 2) {
      for (int i = gap % sorted; i + gap < size; ++i) {
        if (((i - (gap % sorted)) & gap) == 0 && i / (2 * sorted) == (i + gap) / (2 * sorted)) {
          pairs[count++] = {i, i + gap};
        }
      }
    }
  }
  return std::pair(pairs, count);
}

/// For each set of eight lanes, their numbers and then those of the others, in four bits each.
constexpr auto chosen_first_orders = [] {
  std::array<std::uint64_t, 256> orders{};
  for (unsigned set = 0; set < orders.size(); ++set) {
    unsigned shift = 0;
    for (unsigned turn = 0; turn < 16; ++turn) {
      if ((((set | (~set << 8U)) >> turn) & 1U) != 0) {
        orders[set] |= std::uint64_t{turn % 8} << shift;
        shift += 4;
      }
    }
  }
  return orders;
}();

template <class Key>
struct Wide {
  using Tag = hn::ScalableTag<Key>;
  using V = hn::Vec<Tag>;
  using Mask = hn::Mask<Tag>;
  static constexpr Tag tag{};
  static constexpr int lanes = hn::MaxLanes(tag);
  static constexpr int lane_bits = std::countr_zero(unsigned{lanes});
  static constexpr int most_rows = 16;

  /// The lanes that `count` keys fill, which may be none or all.
  HWY_INLINE static Mask filled(std::int64_t count) {
    return hn::Lt(hn::Iota(tag, 0), hn::Set(tag, static_cast<Key>(count)));
  }

  /// Pairs each lane with the one whose number differs in `bits`. The lane with `top` set is to get
  /// the greater key.
  struct Pairing {
    HWY_INLINE Pairing(int bits, int top)
        : partners(hn::IndicesFromVec(tag, hn::Xor(hn::Iota(tag, 0), hn::Set(tag, bits)))),
          is_upper(hn::TestBit(hn::Iota(tag, 0), hn::Set(tag, top))) {}

    [[nodiscard]] HWY_INLINE V ordered(V own, V other) const {
      const V met = hn::TableLookupLanes(other, partners);
      return hn::IfThenElse(is_upper, hn::Max(own, met), hn::Min(own, met));
    }

    decltype(hn::IndicesFromVec(tag, V())) partners;
    Mask is_upper;
  };

  HWY_INLINE static void order_pair(V& low, V& high) {
    const V lesser = hn::Min(low, high);
    high = hn::Max(low, high);
    low = lesser;
  }

  template <int rows, std::size_t... k>
  HWY_INLINE static void sort_lanes(V (&v)[rows], std::index_sequence<k...> /*steps*/) {
    constexpr auto pairs = batcher_pairs<rows>().first;
    (order_pair(v[std::integral_constant<int, pairs[k][0]>::value],
                v[std::integral_constant<int, pairs[k][1]>::value]),
     ...);
  }

  /// A bitonic merge of sorted runs of `half` lanes each. A run goes down one lane after another,
  /// so that most steps need no shuffle.
  template <int rows>
  HWY_INLINE static void merge_lanes(V (&v)[rows], int half) {
    constexpr int row_bits = std::countr_zero(unsigned{rows});
    const Pairing mirror((2 * half) - 1, half);
#pragma GCC unroll 8
    for (int i = 0; i < (rows + 1) / 2; ++i) {
      const V first = mirror.ordered(v[i], v[rows - 1 - i]);
      v[rows - 1 - i] = mirror.ordered(v[rows - 1 - i], v[i]);
      v[i] = first;
    }
#pragma GCC unroll 1
    for (int gap = half / 2; gap > 0; gap /= 2) {
      const Pairing pairing(gap, gap);
#pragma GCC unroll 16
      for (int i = 0; i < rows; ++i) {
        v[i] = pairing.ordered(v[i], v[i]);
      }
    }
#pragma GCC unroll 4
    for (int step = 1; step <= row_bits; ++step) {
#pragma GCC unroll 16
      for (int i = 0; i < rows; ++i) {
        if (i < (i ^ (rows >> step))) {
          order_pair(v[i], v[i ^ (rows >> step)]);
        }
      }
    }
  }

  /// Once for each bit of a lane's number, this turns the order down the lanes into that in memory.
  template <int rows>
  HWY_INLINE static void unriffle(V (&v)[rows]) {
    V dealt[rows];
#pragma GCC unroll 8
    for (int i = 0; i < rows; i += 2) {
      dealt[i / 2] = hn::ConcatEven(tag, v[i + 1], v[i]);
      dealt[(rows + i) / 2] = hn::ConcatOdd(tag, v[i + 1], v[i]);
    }
#pragma GCC unroll 16
    for (int i = 0; i < rows; ++i) {
      v[i] = dealt[i];
    }
  }

  /// Unless there are just two rows, the keys fill at least half of them.
  template <int rows>
  HWY_NOINLINE static void sort_in_registers(Key* keys, std::int64_t count) {
    constexpr int whole = rows == 2 ? 0 : rows / 2;
    V v[rows];
#pragma GCC unroll 16
    for (std::int64_t i = 0; i < rows; ++i) {
      const Mask mask = filled(count - (i * lanes));
      v[i] = i < whole ? hn::LoadU(tag, keys + (i * lanes))
                       : hn::IfThenElse(mask, hn::MaskedLoad(mask, tag, keys + (i * lanes)),
                                        hn::Set(tag, std::numeric_limits<Key>::max()));
    }
    sort_lanes(v, std::make_index_sequence<batcher_pairs<rows>().second>());
#pragma GCC unroll 1
    for (int half = 1; half < lanes; half *= 2) {
      merge_lanes(v, half);
    }
#pragma GCC unroll 4
    for (int round = 0; round < lane_bits; ++round) {
      unriffle(v);
    }
#pragma GCC unroll 16
    for (std::int64_t i = 0; i < rows; ++i) {
      if (i < whole) {
        hn::StoreU(v[i], tag, keys + (i * lanes));
      } else {
        hn::BlendedStore(v[i], filled(count - (i * lanes)), tag, keys + (i * lanes));
      }
    }
  }

  static void sort_few(Key* keys, std::int64_t count) {
    if (count > lanes * most_rows / 2) {
      sort_in_registers<most_rows>(keys, count);
    } else if (count > lanes * most_rows / 4) {
      sort_in_registers<most_rows / 2>(keys, count);
    } else if (count > lanes * most_rows / 8) {
      sort_in_registers<most_rows / 4>(keys, count);
    } else {
      sort_in_registers<2>(keys, count);
    }
  }

  /// The median of each lane's median of three.
  static Key middling(const Key* keys, std::int64_t count) {
    V low = hn::LoadU(tag, keys + (count / 4));
    V high = hn::LoadU(tag, keys + (count / 4 * 3));
    order_pair(low, high);
    V medians[1]{hn::Max(low, hn::Min(hn::LoadU(tag, keys + (count / 2)), high))};
#pragma GCC unroll 4
    for (int step = 0; step < lane_bits; ++step) {
      merge_lanes(medians, 1 << step);
    }
    return hn::GetLane(hn::UpperHalf(hn::Half<Tag>(), medians[0]));
  }

  /// The lanes of a mask, and then the others. Highway's Compress would be several times slower:
  /// g++ copies its tables to the stack, and on Zen its instruction waits for the register it
  /// fills.
  HWY_INLINE static V chosen_first(V v, Mask mask) {
    if constexpr (lanes > 8) {
      const V others{_mm512_mask_compress_epi32(v.raw, hn::Not(mask).raw, v.raw)};
      return V{_mm512_mask_compress_epi32(hn::Reverse(tag, others).raw, mask.raw, v.raw)};
    } else {
      constexpr hn::Repartition<hwy::UnsignedFromSize<sizeof(V) / 8>, Tag> eighths;
      std::uint8_t bits[8];
      hn::StoreMaskBits(eighths, mask_of(eighths, mask), bits);
      const auto order =
          hn::Set(eighths, chosen_first_orders[bits[0]]) >> hn::ShiftLeft<2>(hn::Iota(eighths, 0));
      const auto indices = hn::IndicesFromVec(eighths, hn::And(order, hn::Set(eighths, 7)));
      return hn::BitCast(tag, hn::TableLookupLanes(hn::BitCast(eighths, v), indices));
    }
  }

  /// The same bytes, as other lanes.
  template <class Other>
  HWY_INLINE static auto mask_of(Other other, Mask mask) {
    if constexpr (sizeof(hn::TFromD<Other>) == sizeof(Key)) {
      return hn::RebindMask(other, mask);
    } else {
      return hn::MaskFromVec(hn::BitCast(other, hn::VecFromMask(tag, mask)));
    }
  }

  /// The two ends of a gap in the keys. Whole vectors are written at both, so each must have room.
  struct Gap {
    Key* low;
    Key* high;

    HWY_INLINE void fill(V v, V pivot) {
      const Mask is_below = hn::Lt(v, pivot);
      const std::size_t below = hn::CountTrue(tag, is_below);
      const V parted = chosen_first(v, is_below);
      hn::StoreU(parted, tag, low);
      hn::StoreU(parted, tag, high - lanes);
      low += below;
      high -= lanes - below;
    }

    /// With only the first `count` lanes.
    HWY_INLINE void fill_partly(V v, V pivot, std::int64_t count) {
      const Mask is_below = hn::And(hn::Lt(v, pivot), filled(count));
      const std::size_t below = hn::CountTrue(tag, is_below);
      hn::StoreU(chosen_first(v, is_below), tag, low);
      hn::StoreU(chosen_first(v, hn::Or(is_below, hn::Not(filled(count)))), tag, high - lanes);
      low += below;
      high -= count - below;
    }
  };

  /// Moves `rows` vectors at a time from the end of `unread` that has less room beside it.
  template <int rows>
  HWY_INLINE static void split_rows(Gap& gap, Gap& unread, V pivot) {
    constexpr std::int64_t size = rows * lanes;
    while (unread.high - unread.low >= size) {
      const Key* next = unread.low;
      if (unread.low - gap.low <= gap.high - unread.high) {
        unread.low += size;
      } else {
        next = unread.high -= size;
      }
      V v[rows];
#pragma GCC unroll 8
      for (std::int64_t i = 0; i < rows; ++i) {
        v[i] = hn::LoadU(tag, next + (i * lanes));
      }
#pragma GCC unroll 8
      for (int i = 0; i < rows; ++i) {
        gap.fill(v[i], pivot);
      }
    }
  }

  /// In place: some vectors from each end wait in registers, which makes room.
  static std::int64_t split(Key* keys, std::int64_t count, Key pivot_key) {
    constexpr std::int64_t rows = 4;
    if (count < (2 * rows) * lanes) {
      return split_singly(keys, count, pivot_key);
    }
    const V pivot = hn::Set(tag, pivot_key);
    Gap gap{keys, keys + count};
    Gap unread{gap.low + (rows * lanes), gap.high - (rows * lanes)};
    V waiting[2 * rows];
#pragma GCC unroll 8
    for (std::int64_t i = 0; i < rows; ++i) {
      waiting[i] = hn::LoadU(tag, gap.low + (i * lanes));
      waiting[rows + i] = hn::LoadU(tag, unread.high + (i * lanes));
    }
    gap.fill_partly(hn::LoadU(tag, unread.low), pivot, count % lanes);
    unread.low += count % lanes;
    split_rows<rows>(gap, unread, pivot);
    split_rows<1>(gap, unread, pivot);
#pragma GCC unroll 16
    for (std::int64_t i = 0; i < 2 * rows; ++i) {
      gap.fill(waiting[i], pivot);
    }
    return gap.low - keys;
  }

  template <class Function>
  HWY_INLINE static void transform(const Key* from, Key* to, std::int64_t count,
                                   Function& function) {
    std::int64_t i = 0;
    for (; i + lanes <= count; i += lanes) {
      hn::StoreU(function(hn::LoadU(tag, from + i)), tag, to + i);
    }
    if (i < count) {
      const Mask mask = filled(count - i);
      hn::BlendedStore(function(hn::MaskedLoad(mask, tag, from + i)), mask, tag, to + i);
    }
  }

  static bool encode(const Key* bits, Key* keys, std::int64_t count, const Recoding<Key>& given) {
    const Recoding<Key> recoding = given;
    Mask is_odd = filled(0);
    auto key_of = [&](V v) HWY_ATTR {
      const V magnitude = hn::Set(tag, recoding.magnitude);
      is_odd = hn::Or(is_odd, hn::Or(hn::Gt(hn::And(v, magnitude), hn::Set(tag, recoding.infinity)),
                                     hn::Eq(v, hn::Set(tag, std::numeric_limits<Key>::min()))));
      const V toggled = hn::Xor(v, hn::And(hn::BroadcastSignBit(v), magnitude));
      return hn::Xor(hn::Add(toggled, hn::Set(tag, recoding.shift)), hn::Set(tag, recoding.flip));
    };
    transform(bits, keys, count, key_of);
    return !hn::AllFalse(tag, is_odd);
  }

  static void decode(const Key* keys, Key* bits, std::int64_t count, const Recoding<Key>& given) {
    auto bits_of = [recoding = given](V key) HWY_ATTR {
      const V v = hn::Sub(hn::Xor(key, hn::Set(tag, recoding.flip)), hn::Set(tag, recoding.shift));
      return hn::Xor(v, hn::And(hn::BroadcastSignBit(v), hn::Set(tag, recoding.magnitude)));
    };
    transform(keys, bits, count, bits_of);
  }
};

template <class Key>
constexpr QuickKernels<Key> table{true,
                                  Wide<Key>::lanes* Wide<Key>::most_rows,
                                  Wide<Key>::sort_few,
                                  Wide<Key>::middling,
                                  Wide<Key>::split,
                                  Wide<Key>::encode,
                                  Wide<Key>::decode};

#else

template <class Key>
void sort_few(Key* keys, std::int64_t count) {
  std::sort(keys, keys + count);
}

template <class Key>
Key middling(const Key* keys, std::int64_t count) {
  const auto [low, high] = std::minmax(keys[count / 4], keys[count / 4 * 3]);
  return std::clamp(keys[count / 2], low, high);
}

template <class Key>
constexpr QuickKernels<Key> table{false, 63, sort_few<Key>, middling<Key>, split_singly<Key>};

#endif

const QuickKernels<std::int32_t>* int32_table() { return &table<std::int32_t>; }
const QuickKernels<std::int64_t>* int64_table() { return &table<std::int64_t>; }

}  // namespace tenon::cpu::order::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::cpu::order {

HWY_EXPORT(int32_table);
HWY_EXPORT(int64_table);

template <>
const QuickKernels<std::int32_t>& quick_kernels(const Isa& isa) {
  return *TENON_FOR_ISA(int32_table, isa)();
}

template <>
const QuickKernels<std::int64_t>& quick_kernels(const Isa& isa) {
  return *TENON_FOR_ISA(int64_table, isa)();
}

}  // namespace tenon::cpu::order
#endif
