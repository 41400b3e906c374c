// Moving lines between a tensor and tiles. Included once for each instruction set.
#if defined(TENON_FFT_TRANSFER_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TENON_FFT_TRANSFER_INL
#undef TENON_FFT_TRANSFER_INL
#else
#define TENON_FFT_TRANSFER_INL
#endif

#include "fft/pack-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenon::cpu::fourier::HWY_NAMESPACE {

/// The lanes in 128 bits, within which shuffles are cheap. A vector is one such square's row, or
/// two.
template <class T>
inline constexpr int square = HWY_MIN(lanes<T>, int{16 / sizeof(T)});

/// Transposes each square.
template <class T>
HWY_INLINE void transpose(Vector<T> (&rows)[square<T>]) {
  constexpr int half = square<T> / 2;
#pragma GCC unroll 2
  for (int round = 1; round < square<T>; round *= 2) {
    Vector<T> mixed[square<T>];
#pragma GCC unroll 2
    for (int i = 0; i < half; ++i) {
      mixed[2 * i] = InterleaveLower(Tag<T>{}, rows[i], rows[i + half]);
      mixed[(2 * i) + 1] = InterleaveUpper(Tag<T>{}, rows[i], rows[i + half]);
    }
#pragma GCC unroll 4
    for (int i = 0; i < square<T>; ++i) {
      rows[i] = mixed[i];
    }
  }
}

// Each `move_` function loads when the tensor's pointer is const, and stores when the tile's is.

/// Adding zero keeps conjugation from turning every zero into -0.
template <class T>
HWY_INLINE Vector<T> amplified(Vector<T> value, T gain) {
  return hn::MulAdd(value, hn::Set(Tag<T>{}, gain), hn::Zero(Tag<T>{}));
}

template <class T>
HWY_INLINE void move_scalar(const T* tensor, T gain, T* tile) {
  *tile = *tensor * gain;
}

template <class T>
HWY_INLINE void move_scalar(T* tensor, T gain, const T* tile) {
  *tensor = (*tile * gain) + T{0};
}

template <class T>
HWY_INLINE void move_reals(const T* tensor, T gain, T* tile) {
  hn::StoreU(hn::LoadU(Tag<T>{}, tensor) * hn::Set(Tag<T>{}, gain), Tag<T>{}, tile);
}

template <class T>
HWY_INLINE void move_reals(T* tensor, T gain, const T* tile) {
  hn::StoreU(amplified(hn::LoadU(Tag<T>{}, tile), gain), Tag<T>{}, tensor);
}

template <class T>
HWY_INLINE void move_pairs(const T* tensor, Gain<T> gain, T* tile) {
  Vector<T> re;
  Vector<T> im;
  hn::LoadInterleaved2(Tag<T>{}, tensor, re, im);
  store_pack({re * hn::Set(Tag<T>{}, gain.even), im * hn::Set(Tag<T>{}, gain.odd)}, tile);
}

template <class T>
HWY_INLINE void move_pairs(T* tensor, Gain<T> gain, const T* tile) {
  const auto value = load_pack(tile);
  hn::StoreInterleaved2(amplified(value.re, gain.even), amplified(value.im, gain.odd), Tag<T>{},
                        tensor);
}

template <class T>
HWY_INLINE void move_squares(const T* const (&lines)[lanes<T>], std::int64_t at, Gain<T> gain,
                             T* tile) {
  const hn::CappedTag<T, square<T>> row;
  Vector<T> rows[square<T>];
#pragma GCC unroll 4
  for (int i = 0; i < square<T>; ++i) {
    const auto low = hn::LoadU(row, lines[i] + at);
    if constexpr (lanes<T> == square<T>) {
      rows[i] = low;
    } else {
      rows[i] = Combine(Tag<T>{}, hn::LoadU(row, lines[i + square<T>] + at), low);
    }
  }
  transpose<T>(rows);
#pragma GCC unroll 4
  for (int i = 0; i < square<T>; ++i) {
    const auto factor = hn::Set(Tag<T>{}, i % 2 == 0 ? gain.even : gain.odd);
    hn::StoreU(rows[i] * factor, Tag<T>{}, tile + (i * lanes<T>));
  }
}

template <class T>
HWY_INLINE void move_squares(T* const (&lines)[lanes<T>], std::int64_t at, Gain<T> gain,
                             const T* tile) {
  const hn::CappedTag<T, square<T>> row;
  Vector<T> rows[square<T>];
#pragma GCC unroll 4
  for (int i = 0; i < square<T>; ++i) {
    const auto value = hn::LoadU(Tag<T>{}, tile + (i * lanes<T>));
    rows[i] = amplified(value, i % 2 == 0 ? gain.even : gain.odd);
  }
  transpose<T>(rows);
#pragma GCC unroll 4
  for (int i = 0; i < square<T>; ++i) {
    if constexpr (lanes<T> == square<T>) {
      hn::StoreU(rows[i], row, lines[i] + at);
    } else {
      hn::StoreU(LowerHalf(row, rows[i]), row, lines[i] + at);
      hn::StoreU(UpperHalf(row, rows[i]), row, lines[i + square<T>] + at);
    }
  }
}

/// Lines that lie side by side, as along a leading axis: several tiles take whole cache lines.
template <class T, class Data, class Tile>
void move_across(const Lines<Data>& lines, int first, int tile_count, Gain<T> gain, Tile* tiles,
                 std::int64_t pitch) {
  const std::int64_t length = lines.length;
  const std::int64_t stride = lines.stride;
  const int parts = lines.parts;
  Data* const data = lines.data + lines.offsets[first];
  for (std::int64_t j = 0; j < length; ++j) {
    Data* row = data + (j * stride);
    Tile* element = tiles + (j * parts * lanes<T>);
    for (int tile = 0; tile < tile_count; ++tile) {
      if (parts == 2) {
        move_pairs(row + (tile * pack_size<T>), gain, element + (tile * pitch));
      } else {
        move_reals(row + (tile * lanes<T>), j % 2 == 0 ? gain.even : gain.odd,
                   element + (tile * pitch));
      }
    }
  }
}

/// One tile of lines that lie anywhere.
template <class T, class Data, class Tile>
void move_along(const Lines<Data>& lines, int first, Gain<T> gain, Tile* tile) {
  Data* starts[lanes<T>];
#pragma GCC unroll 8
  for (int lane = 0; lane < lanes<T>; ++lane) {
    starts[lane] = lines.data + lines.offsets[first + lane];
  }
  const std::int64_t scalars = lines.length * lines.parts;
  std::int64_t s = 0;
  if constexpr (lanes<T> > 1) {
    const bool dense = lines.stride == lines.parts;
    if (dense || lines.parts == square<T>) {
      const std::int64_t step = dense ? square<T> : lines.stride;
      for (std::int64_t at = 0; s + square<T> <= scalars; s += square<T>, at += step) {
        move_squares(starts, at, gain, tile + (s * lanes<T>));
      }
    }
  }
  for (; s < scalars; ++s) {
    const std::int64_t at = lines.parts == 1 ? s * lines.stride : (s / 2 * lines.stride) + (s % 2);
    const T factor = s % 2 == 0 ? gain.even : gain.odd;
#pragma GCC unroll 8
    for (int lane = 0; lane < lanes<T>; ++lane) {
      move_scalar(starts[lane] + at, factor, tile + (s * lanes<T>)+lane);
    }
  }
}

template <class T, class Data, class Tile>
void move_lines(const Lines<Data>& lines, Gain<T> gain, Tile* tiles, std::int64_t pitch) {
  for (int first = 0; first < lines.count;) {
    int end = first + 1;
    while (end < lines.count && lines.offsets[end] == lines.offsets[end - 1] + lines.parts) {
      ++end;
    }
    Tile* tile = tiles + (first / lanes<T> * pitch);
    const int side_by_side = (end - first) / lanes<T>;
    if (side_by_side > 0) {
      move_across(lines, first, side_by_side, gain, tile, pitch);
      first += side_by_side * lanes<T>;
    } else {
      move_along(lines, first, gain, tile);
      first += lanes<T>;
    }
  }
}

}  // namespace tenon::cpu::fourier::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
