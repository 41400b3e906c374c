// `repeat`, which with a mask for its counts is `x[mask]` or `nonzero`.
#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <tenon/plugin/view.hpp>

#include "device/walk.hpp"
#include "order/order.hpp"

namespace tenon::cpu {
namespace order {
namespace {

using plugin::Line;

/// Stands for x if there is none.
struct Counting {
  std::int64_t first;

  std::int64_t operator[](std::int64_t i) const { return first + i; }
};

/// The part of the output that is yet to be written. Loops that do not branch on the counts write
/// ahead, so they run only while there is room.
template <class T>
struct Room {
  T* next;
  T* end;

  [[nodiscard]] std::int64_t size() const { return end - next; }
};

constexpr std::int64_t mask_block = 64;

/// Only its low bit counts, so that a mask which was never written cannot lead past the output.
std::int64_t bit_of(std::uint8_t byte) { return byte & 1U; }

/// A bit for each of a block of bools, and how many are set.
std::pair<std::uint64_t, std::int64_t> packed(const std::uint8_t* mask) {
  static_assert(std::endian::native == std::endian::little);
  std::uint64_t bits = 0;
  std::uint64_t sums = 0;
#pragma GCC unroll 8
  for (unsigned first = 0; first < mask_block; first += 8) {
    std::uint64_t word = 0;
    std::memcpy(&word, mask + first, sizeof word);
    word &= 0x0101'0101'0101'0101U;
    bits |= word * 0x0102'0408'1020'4080U >> 56U << first;
    sums += word;
  }
  return {bits, sums * 0x0101'0101'0101'0101U >> 56U};
}

/// Of a block with many hits, if there is room for four more.
template <class T>
T* keep_many(const std::uint8_t* mask, std::uint64_t /*bits*/, Line<const T> x, std::int64_t first,
             T* next) {
  const T* element = &x[first];
#pragma GCC unroll 8
  for (std::int64_t i = 0; i < mask_block; ++i, element += x.stride) {
    const std::int64_t step = bit_of(mask[i]);
    *next = *element;
    next += step;
  }
  return next;
}

/// For four bits, the numbers of those that are set, and then how many.
constexpr auto hits_in_nibble = [] {
  std::array<std::array<std::int64_t, 8>, 16> hits{};
  for (unsigned nibble = 0; nibble < hits.size(); ++nibble) {
    for (unsigned rest = nibble; rest != 0; rest &= rest - 1) {
      hits[nibble][hits[nibble][4]++] = std::countr_zero(rest);
    }
  }
  return hits;
}();

std::int64_t* keep_many(const std::uint8_t* /*mask*/, std::uint64_t bits, Counting x,
                        std::int64_t first, std::int64_t* next) {
  using Pair [[gnu::vector_size(16)]] = std::int64_t;
  Pair start{x[first], x[first]};
#pragma GCC unroll 16
  for (int i = 0; i < mask_block; i += 4, bits >>= 4U, start += 4) {
    const auto& hits = hits_in_nibble[bits % 16];
#pragma GCC unroll 2
    for (int half = 0; half < 4; half += 2) {
      Pair pair;
      std::memcpy(&pair, &hits[half], sizeof pair);
      pair += start;
      std::memcpy(next + half, &pair, sizeof pair);
    }
    next += hits[4];
  }
  return next;
}

template <class T, class Source>
Room<T> repeat_run(Line<const std::uint8_t> mask, Source x, Room<T> room) {
  std::int64_t i = 0;
  for (; mask.stride == 1 && i + mask_block <= mask.size; i += mask_block) {
    auto [bits, hits] = packed(mask.data + i);
    if (hits > mask_block / 4 && hits + 4 <= room.size()) {
      room.next = keep_many(mask.data + i, bits, x, i, room.next);
      continue;
    }
    for (; bits != 0 && room.size() > 0; bits &= bits - 1) {
      *room.next++ = x[i + std::countr_zero(bits)];
    }
  }
  for (; i < mask.size && room.size() > 0; ++i) {
    *room.next = x[i];
    room.next += bit_of(mask[i]);
  }
  return room;
}

template <class T, class Source>
Room<T> repeat_run(Line<const std::int64_t> counts, Source x, Room<T> room) {
  constexpr std::int64_t few = 4;
  for (std::int64_t i = 0; i < counts.size; ++i) {
    const T value = x[i];
    const std::int64_t count = counts[i];
    if (count >= 0 && count <= few && room.size() >= few) {
#pragma GCC unroll 4
      for (std::int64_t k = 0; k < few; ++k) {
        room.next[k] = value;
      }
      room.next += count;
    } else {
      room.next = std::fill_n(room.next, std::min(count, room.size()), value);
    }
  }
  return room;
}

/// Walks the counts beside something with `strides`, of which `source(offset, stride)` gives a run.
template <class T, class MakeSource>
void repeat_all(const tenon_view& counts, const std::int64_t* strides, const tenon_view& y,
                const MakeSource& source) {
  Walk<2> walk;
  for (int axis = 0; axis < counts.rank; ++axis) {
    walk.add_axis(counts.shape[axis], {counts.strides[axis], strides[axis]});
  }
  const auto [length, across] = walk.take_inner();
  T* const first = plugin::View<T>(&y).data();
  Room<T> room{first, first + y.shape[0]};
  Walk<2>::Cursor cursor(walk, 0);
  for (std::int64_t row = 0; row < walk.size(); ++row, cursor.advance()) {
    const auto x = source(cursor.offsets()[1], across[1]);
    const auto run = [&]<class Count>(plugin::View<const Count> view) {
      room = repeat_run(Line<const Count>{view.data() + cursor.offsets()[0], length, across[0]}, x,
                        room);
    };
    if (plugin::dtype(counts) == boolean) {
      run(plugin::View<const std::uint8_t>(&counts));
    } else {
      run(plugin::View<const std::int64_t>(&counts));
    }
  }
}

template <class T>
void repeat_elements(const tenon_view& counts, const tenon_view& x, const tenon_view& y) {
  repeat_all<T>(counts, x.strides, y, [&](std::int64_t offset, std::int64_t stride) {
    return Line<const T>{plugin::View<const T>(&x).data() + offset, 0, stride};
  });
}

/// Leaves the remainders in `inner`, and puts the quotients in `outer`.
void split_positions(std::int64_t* outer, std::int64_t* inner, std::int64_t count,
                     std::int64_t length) {
  // The half keeps the rounding from reaching a whole number, for positions under 2^51.
  const double reciprocal = 1 / static_cast<double>(length);
  for (std::int64_t i = 0; i < count; ++i) {
    const std::int64_t position = inner[i];
    const auto quotient =
        static_cast<std::int64_t>((static_cast<double>(position) + 0.5) * reciprocal);
    outer[i] = quotient;
    inner[i] = position - (quotient * length);
  }
}

void repeat_positions(const tenon_call& call) {
  const tenon_view& counts = *call.inputs[0];
  const int last = counts.rank - 1;
  std::array<std::int64_t, TENON_MAX_RANK> strides;
  strides[last] = 1;
  for (int axis = last; axis > 0; --axis) {
    strides[axis - 1] = strides[axis] * counts.shape[axis];
  }
  repeat_all<std::int64_t>(
      counts, strides.data(), *call.outputs[last],
      [](std::int64_t offset, std::int64_t /*stride*/) { return Counting{offset}; });
  const auto output = [&](int axis) {
    return plugin::View<std::int64_t>(call.outputs[axis]).data();
  };
  for (int axis = last; axis > 0; --axis) {
    split_positions(output(axis - 1), output(axis), call.outputs[0]->shape[0], counts.shape[axis]);
  }
}

}  // namespace
}  // namespace order

void repeat(Device& /*device*/, const tenon_call& call) {
  if (call.input_count == 1) {
    order::repeat_positions(call);
    return;
  }
  visit(plugin::dtype(*call.inputs[1]), [&]<class T>() {
    order::repeat_elements<std::array<std::byte, sizeof(T)>>(*call.inputs[0], *call.inputs[1],
                                                             *call.outputs[0]);
  });
}

}  // namespace tenon::cpu
