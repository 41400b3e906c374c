// Strided loads and transposes, for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "map/kernels/vector_moves.cpp"
#include <hwy/foreach_target.h>

#include <cstring>
#include <utility>

#include "map/kernels/vector_math-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenon::cpu::map::HWY_NAMESPACE {

#ifndef TENON_SLEEF_FLOAT

void add_moves(Kernels& /*kernels*/) {}

#else

/// One vector of elements of `size` bytes, which lie `pitch` bytes apart.
template <std::int64_t size, class Tag>
HWY_INLINE hn::Vec<Tag> gathered(Tag whole, const std::byte* source, std::int64_t pitch) {
  constexpr std::int64_t count = hn::MaxLanes(Tag()) * sizeof(hn::TFromD<Tag>) / size;
  if constexpr (count == 1) {
    return hn::LoadU(whole, reinterpret_cast<const hn::TFromD<Tag>*>(source));
  } else {
    const hn::Half<Tag> half;
    return hn::Combine(whole, gathered<size>(half, source + (count / 2 * pitch), pitch),
                       gathered<size>(half, source, pitch));
  }
}

template <std::int64_t size>
std::int64_t gather(std::byte* target, const std::byte* source, std::int64_t stride,
                    std::int64_t count) {
  using Word = hwy::UnsignedFromSize<std::min<std::int64_t>(size, 8)>;
  constexpr std::int64_t width = sizeof(Vector<Word>) / size;
  const auto* words = reinterpret_cast<const Word*>(source);
  // The last vector overlaps the one before it.
  const auto pack = [&](std::int64_t length, const auto& vector_at) HWY_ATTR {
    for (std::int64_t i = 0; i < length - width; i += width) {
      hn::StoreU(vector_at(i), tag<Word>, reinterpret_cast<Word*>(target + (i * size)));
    }
    hn::StoreU(vector_at(length - width), tag<Word>,
               reinterpret_cast<Word*>(target + ((length - width) * size)));
    return length;
  };
  if constexpr (size <= 8) {
    if (stride == 0) {
      Word word = 0;
      std::memcpy(&word, source, size);
      const auto repeated = hn::Set(tag<Word>, word);
      return pack(count, [&](std::int64_t /*i*/) HWY_ATTR { return repeated; });
    }
    if (stride == 2 && count > width) {
      // This reads the gaps, and there is none after the last element.
      return pack(count - 1, [&](std::int64_t i) HWY_ATTR {
        return hn::ConcatEven(tag<Word>, hn::LoadU(tag<Word>, words + (2 * i) + width),
                              hn::LoadU(tag<Word>, words + (2 * i)));
      });
    }
    if (stride == -1) {
      return pack(count, [&](std::int64_t i) HWY_ATTR {
        if constexpr (size == 1) {
          const auto* pairs = reinterpret_cast<const std::uint16_t*>(words - i - width + 1);
          const auto x = hn::Reverse(tag<std::uint16_t>, hn::LoadU(tag<std::uint16_t>, pairs));
          return hn::BitCast(tag<Word>, hn::Or(hn::ShiftLeft<8>(x), hn::ShiftRight<8>(x)));
        } else {
          return hn::Reverse(tag<Word>, hn::LoadU(tag<Word>, words - i - width + 1));
        }
      });
    }
  }
  if constexpr (size >= 4) {
    return pack(count, [&](std::int64_t i) HWY_ATTR {
      return gathered<size>(tag<Word>, source + (i * stride * size), stride * size);
    });
  }
  return 0;
}

/// Each round of taking even and odd lanes apart moves one bit of a lane's number to its row's.
template <class Word, std::size_t... j>
HWY_INLINE void transpose_square(std::byte* target, std::int64_t target_pitch,
                                 const std::byte* source, std::int64_t source_pitch,
                                 std::index_sequence<j...> /*rows*/) {
  constexpr std::int64_t side = sizeof...(j);
  std::array rows{hn::LoadU(
      tag<Word>, reinterpret_cast<const Word*>(source + (std::int64_t{j} * source_pitch)))...};
  constexpr int rounds = std::countr_zero(sizeof...(j));
  HWY_UNROLL(4)
  for (int round = 0; round < rounds; ++round) {
    rows = {(j < side / 2
                 ? hn::ConcatEven(tag<Word>, rows[((2 * j) + 1) % side], rows[2 * j % side])
                 : hn::ConcatOdd(tag<Word>, rows[((2 * j) + 1) % side], rows[2 * j % side]))...};
  }
  (hn::StoreU(rows[j], tag<Word>,
              reinterpret_cast<Word*>(target + (std::int64_t{j} * target_pitch))),
   ...);
}

/// The last squares overlap those before them.
template <class Word>
void transpose(std::byte* target, std::int64_t target_pitch, const std::byte* source,
               std::int64_t source_pitch, std::int64_t rows, std::int64_t columns) {
  constexpr std::int64_t side = lanes<Word>;
  constexpr std::int64_t size = sizeof(Word);
  for (std::int64_t across = 0; across < columns; across += side) {
    const std::int64_t column = std::min(across, columns - side);
    for (std::int64_t down = 0; down < rows; down += side) {
      const std::int64_t row = std::min(down, rows - side);
      transpose_square<Word>(target + (row * target_pitch) + (column * size), target_pitch,
                             source + (column * source_pitch) + (row * size), source_pitch,
                             std::make_index_sequence<side>());
    }
  }
}

void add_moves(Kernels& kernels) {
  kernels.moves(1) = {gather<1>};
  kernels.moves(2) = {gather<2>};
  kernels.moves(4) = {gather<4>, transpose<std::uint32_t>, lanes<std::uint32_t>};
  kernels.moves(8) = {gather<8>, transpose<std::uint64_t>, lanes<std::uint64_t>};
  kernels.moves(16) = {gather<16>};
}

#endif

}  // namespace tenon::cpu::map::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::cpu::map {

HWY_EXPORT(add_moves);

void add_vector_moves(Kernels& kernels, const Isa& isa) { TENON_FOR_ISA(add_moves, isa)(kernels); }

}  // namespace tenon::cpu::map
#endif
