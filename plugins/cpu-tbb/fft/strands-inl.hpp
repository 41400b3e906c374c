// The first and last steps of `Strands`. Included once for each instruction set.
#if defined(TENON_FFT_STRANDS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TENON_FFT_STRANDS_INL
#undef TENON_FFT_STRANDS_INL
#else
#define TENON_FFT_STRANDS_INL
#endif

#include "fft/butterflies-inl.hpp"
#include "fft/transfer-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenon::cpu::fourier::HWY_NAMESPACE {

template <class T>
void part_strands(const T* line, T sign, T* tile, std::int64_t length) {
  for (std::int64_t at = 0; at < length * pack_size<T>; at += pack_size<T>) {
    const auto value = load_pairs(line + at);
    store_pack({value.re, value.im * hn::Set(Tag<T>{}, sign)}, tile + at);
  }
}

/// Swaps x's lanes whose number has the bit `distance` with y's whose number lacks it.
template <int distance, class V, int... lane>
HWY_INLINE void exchange(V& x, V& y, std::integer_sequence<int, lane...> /*lanes*/) {
  constexpr int of_y = sizeof...(lane);
  const V first = shuffle<((lane & distance) == 0 ? lane : of_y + lane - distance)...>(x, y);
  y = shuffle<((lane & distance) == 0 ? lane + distance : of_y + lane)...>(x, y);
  x = first;
}

template <class T, int distance = 1>
HWY_INLINE void transpose_whole(Vector<T> (&rows)[lanes<T>]) {
  if constexpr (distance < lanes<T>) {
#pragma GCC unroll 8
    for (int pair = 0; pair < lanes<T> / 2; ++pair) {
      const int row = (2 * pair) - (pair % distance);
      exchange<distance>(rows[row], rows[row + distance], each_lane<T>);
    }
    transpose_whole<T, 2 * distance>(rows);
  }
}

/// A butterfly's inputs: neighbouring bins of each strand.
template <class T>
struct StrandBins {
  Vector<T> re[lanes<T>];
  Vector<T> im[lanes<T>];
  const T* twiddles;

  HWY_INLINE Pack<Vector<T>> operator[](int strand) const {
    const Pack<Vector<T>> bins{re[strand], im[strand]};
    return strand == 0 ? bins : bins * load_pack(twiddles + ((strand - 1) * pack_size<T>));
  }
};

/// Its outputs, in the line.
template <class T>
struct LineBins {
  T* data;
  std::int64_t stride;
  Gain<T> gain;
  bool streams;

  HWY_INLINE void set(int k, const Pack<Vector<T>>& value) const {
    const auto bins = amplified_parts(value, gain);
    const auto low = to_pairs<0>(bins, each_lane<T>);
    const auto high = to_pairs<1>(bins, each_lane<T>);
    if (streams) {
      hn::Stream(low, Tag<T>{}, data + (k * stride));
      hn::Stream(high, Tag<T>{}, data + (k * stride) + lanes<T>);
    } else {
      store_pack({low, high}, data + (k * stride));
    }
  }
};

template <class T>
void join_strands(const T* tile, const T* twiddles, Gain<T> gain, T* line, std::int64_t length,
                  const T* upcoming, bool streams) {
  if constexpr (lanes<T> > 1) {
    for (std::int64_t next = 0; next < length; next += lanes<T>) {
      const std::int64_t first = std::min(next, length - lanes<T>);
#pragma GCC unroll 32
      for (std::int64_t at = 0; at < lanes<T> * pack_size<T>; at += 64 / sizeof(T)) {
        __builtin_prefetch(upcoming + (first * pack_size<T>)+at, 0, 2);
      }
      StrandBins<T> bins;
#pragma GCC unroll 16
      for (int k = 0; k < lanes<T>; ++k) {
        const auto pack = load_pack(tile + ((first + k) * pack_size<T>));
        bins.re[k] = pack.re;
        bins.im[k] = pack.im;
      }
      transpose_whole<T>(bins.re);
      transpose_whole<T>(bins.im);
      bins.twiddles = twiddles + (2 * next * (lanes<T> - 1));
      even_butterfly<lanes<T>, T>(bins, LineBins<T>{line + (2 * first), 2 * length, gain, streams});
    }
  }
}

}  // namespace tenon::cpu::fourier::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
