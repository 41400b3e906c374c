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

/// The lanes in 128 bits, within which shuffles are cheap. A vector is a row of one such square,
/// or of several.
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
HWY_INLINE Pack<Vector<T>> amplified_parts(const Pack<Vector<T>>& value, Gain<T> gain) {
  return {amplified(value.re, gain.even), amplified(value.im, gain.odd)};
}

template <class T>
HWY_INLINE void store_scaled(const Pack<Vector<T>>& value, Gain<T> gain, T* tile) {
  store_pack({value.re * hn::Set(Tag<T>{}, gain.even), value.im * hn::Set(Tag<T>{}, gain.odd)},
             tile);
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
  store_scaled(load_pairs(tensor), gain, tile);
}

template <class T>
HWY_INLINE void move_pairs(T* tensor, Gain<T> gain, const T* tile) {
  store_pairs(amplified_parts(load_pack(tile), gain), tensor);
}

/// Each 128 bits come from a line of their own: the first, and then every `square`-th.
template <class D, class T>
HWY_INLINE hn::Vec<D> load_rows(D tag, const T* const* lines, std::int64_t at) {
  if constexpr (hn::MaxLanes(D{}) == square<T>) {
    return hn::LoadU(tag, *lines + at);
  } else {
    constexpr hn::Half<D> half;
    return Combine(tag, load_rows(half, lines + hn::MaxLanes(half), at),
                   load_rows(half, lines, at));
  }
}

/// Leaves out the lanes from `used` on.
template <class D, class T>
HWY_INLINE void store_rows(hn::Vec<D> rows, D tag, T* const* lines, int used, std::int64_t at) {
  if constexpr (hn::MaxLanes(D{}) > square<T>) {
    constexpr hn::Half<D> half;
    constexpr int skip = hn::MaxLanes(half);
    store_rows(LowerHalf(half, rows), half, lines, used, at);
    store_rows(UpperHalf(half, rows), half, lines + skip, used - skip, at);
  } else if (used > 0) {
    hn::StoreU(rows, tag, *lines + at);
  }
}

template <class T>
HWY_INLINE void move_squares(const T* const (&lines)[lanes<T>], int /*used*/, std::int64_t at,
                             Gain<T> gain, T* tile) {
  Vector<T> rows[square<T>];
#pragma GCC unroll 4
  for (int i = 0; i < square<T>; ++i) {
    rows[i] = load_rows(Tag<T>{}, lines + i, at);
  }
  transpose<T>(rows);
#pragma GCC unroll 4
  for (int i = 0; i < square<T>; ++i) {
    const auto factor = hn::Set(Tag<T>{}, i % 2 == 0 ? gain.even : gain.odd);
    hn::StoreU(rows[i] * factor, Tag<T>{}, tile + (i * lanes<T>));
  }
}

template <class T>
HWY_INLINE void move_squares(T* const (&lines)[lanes<T>], int used, std::int64_t at, Gain<T> gain,
                             const T* tile) {
  Vector<T> rows[square<T>];
#pragma GCC unroll 4
  for (int i = 0; i < square<T>; ++i) {
    const auto value = hn::LoadU(Tag<T>{}, tile + (i * lanes<T>));
    rows[i] = amplified(value, i % 2 == 0 ? gain.even : gain.odd);
  }
  transpose<T>(rows);
#pragma GCC unroll 4
  for (int i = 0; i < square<T>; ++i) {
    store_rows(rows[i], Tag<T>{}, lines + i, used - i, at);
  }
}

/// Lines that lie side by side, as along a leading axis: several tiles take whole cache lines.
template <class T, class Data, class Tile>
void move_across(const Lines<Data>& lines, int first, int tile_count, Gain<T> gain, Tile* tiles,
                 std::int64_t pitch) {
  const std::int64_t length = lines.length;
  const std::int64_t stride = lines.stride;
  const int parts = lines.parts;
  const std::int64_t width = tile_count * parts * lanes<T>;
  const bool prefetches = lines.prefetches;
  Data* const data = lines.data + lines.offsets[first];
  for (std::int64_t j = 0; j < length; ++j) {
    Data* row = data + (j * stride);
    Tile* element = tiles + (j * parts * lanes<T>);
    // The processor does not foresee that the next sweep goes on along each of these rows.
    for (int tile = 0; prefetches && tile < parts * tile_count; ++tile) {
      __builtin_prefetch(row + width + (tile * lanes<T>), 0, 2);
    }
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
#pragma GCC unroll 4
  for (int lane = 0; lane < lanes<T>; ++lane) {
    starts[lane] = lines.data + lines.offsets[first + lane];
  }
  const int used = std::min(lanes<T>, lines.count - first);
  const std::int64_t scalars = lines.length * lines.parts;
  std::int64_t s = 0;
  if constexpr (lanes<T> > 1) {
    const bool dense = lines.stride == lines.parts;
    if (dense || lines.parts == square<T>) {
      const std::int64_t step = dense ? square<T> : lines.stride;
      for (std::int64_t at = 0; s + square<T> <= scalars; s += square<T>, at += step) {
        move_squares(starts, used, at, gain, tile + (s * lanes<T>));
      }
    }
  }
  // A load fills the idle lanes too, so that they hold no denormals to slow the arithmetic.
  const int moved = std::is_const_v<Data> ? lanes<T> : used;
  for (; s < scalars; ++s) {
    const std::int64_t at = lines.parts == 1 ? s * lines.stride : (s / 2 * lines.stride) + (s % 2);
    const T factor = s % 2 == 0 ? gain.even : gain.odd;
#pragma GCC unroll 8
    for (int lane = 0; lane < moved; ++lane) {
      move_scalar(starts[lane] + at, factor, tile + (s * lanes<T>)+lane);
    }
  }
}

#if !HWY_MEM_OPS_MIGHT_FAULT

/// Some of a tile's lines, which lie side by side.
template <class T, class Data>
struct Bundle {
  Data* data;  ///< Where lane 0 would be.
  hn::Mask<Tag<T>> scalars[2];
};

template <class T>
HWY_INLINE void move_element(const Bundle<T, const T>* bundles, int count, std::int64_t at,
                             int parts, Gain<T> gain, T* element) {
  auto low = hn::Zero(Tag<T>{});
  auto high = low;
  for (const auto* bundle = bundles; bundle < bundles + count; ++bundle) {
    low = hn::Or(low, hn::MaskedLoad(bundle->scalars[0], Tag<T>{}, bundle->data + at));
    high = hn::Or(high, hn::MaskedLoad(bundle->scalars[1], Tag<T>{}, bundle->data + at + lanes<T>));
  }
  if (parts == 2) {
    store_scaled(from_pairs(low, high, each_lane<T>), gain, element);
  } else {
    hn::StoreU(low * hn::Set(Tag<T>{}, gain.even), Tag<T>{}, element);
  }
}

template <class T>
HWY_INLINE void move_element(const Bundle<T, T>* bundles, int count, std::int64_t at, int parts,
                             Gain<T> gain, const T* element) {
  if (parts == 2) {
    const auto value = amplified_parts(load_pack(element), gain);
    const auto low = to_pairs<0>(value, each_lane<T>);
    const auto high = to_pairs<1>(value, each_lane<T>);
    for (const auto* bundle = bundles; bundle < bundles + count; ++bundle) {
      hn::BlendedStore(low, bundle->scalars[0], Tag<T>{}, bundle->data + at);
      hn::BlendedStore(high, bundle->scalars[1], Tag<T>{}, bundle->data + at + lanes<T>);
    }
  } else {
    const auto value = amplified(hn::LoadU(Tag<T>{}, element), gain.even);
    for (const auto* bundle = bundles; bundle < bundles + count; ++bundle) {
      hn::BlendedStore(value, bundle->scalars[0], Tag<T>{}, bundle->data + at);
    }
  }
}

/// One tile, through masks. False if its lines make too many bundles.
template <class T, class Data, class Tile>
bool move_bundles(const Lines<Data>& lines, int first, Gain<T> gain, Tile* tile) {
  constexpr int most = lanes<T> / 4 + 1;
  const std::int64_t* offsets = &lines.offsets[first];
  const int parts = lines.parts;
  Bundle<T, Data> bundles[most];
  int count = 0;
  const int used = std::min(lanes<T>, lines.count - first);
  for (int begin = 0, end = 1; begin < used; begin = end++) {
    if (count == most) {
      return false;
    }
    while (end < used && offsets[end] == offsets[end - 1] + parts) {
      ++end;
    }
    bundles[count].data = lines.data + offsets[begin] - (begin * parts);
    for (int half = 0; half < 2; ++half) {
      const auto before = [&](int lane) HWY_ATTR {
        return hn::FirstN(Tag<T>{}, std::max((lane * parts) - (half * lanes<T>), 0));
      };
      bundles[count].scalars[half] = hn::AndNot(before(begin), before(end));
    }
    ++count;
  }
  const std::int64_t stride = lines.stride;
  for (std::int64_t j = 0, length = lines.length; j < length; ++j) {
    const Gain<T> factors = parts == 1 && j % 2 == 1 ? Gain<T>{gain.odd, gain.odd} : gain;
    move_element(bundles, count, j * stride, parts, factors, tile + (j * parts * lanes<T>));
  }
  return true;
}

#else

template <class T, class Data, class Tile>
bool move_bundles(const Lines<Data>& /*lines*/, int /*first*/, Gain<T> /*gain*/, Tile* /*tile*/) {
  return false;
}

#endif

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
      if (lines.stride == lines.parts || !move_bundles(lines, first, gain, tile)) {
        move_along(lines, first, gain, tile);
      }
      first += lanes<T>;
    }
  }
}

}  // namespace tenon::cpu::fourier::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
