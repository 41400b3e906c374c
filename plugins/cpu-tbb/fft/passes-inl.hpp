// The linear passes before and after a transform. Included once for each instruction set.
#if defined(TENON_FFT_PASSES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TENON_FFT_PASSES_INL
#undef TENON_FFT_PASSES_INL
#else
#define TENON_FFT_PASSES_INL
#endif

#include "fft/pack-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenon::cpu::fourier::HWY_NAMESPACE {

template <class T>
void modulate(const T* in, bool real, std::int64_t step, const std::complex<T>* factors, T* out,
              std::int64_t count) {
  for (std::int64_t j = 0; j < count; ++j) {
    const auto factor = broadcast(factors[j]);
    if (real) {
      store_pack(factor * hn::LoadU(Tag<T>{}, in + (j * step * lanes<T>)),
                 out + (j * pack_size<T>));
    } else {
      store_pack(factor * load_pack(in + (j * step * pack_size<T>)), out + (j * pack_size<T>));
    }
  }
}

template <class T>
void multiply(T* tile, const T* factors, std::int64_t count) {
  for (std::int64_t at = 0; at < count * pack_size<T>; at += pack_size<T>) {
    store_pack(load_pack(tile + at) * load_pack(factors + at), tile + at);
  }
}

/// Bins k and half - k.
template <class V>
HWY_INLINE void untangle_pair(Pack<V>& low, Pack<V>& high, const Pack<V>& factor) {
  const Pack<V> even{low.re + high.re, low.im - high.im};
  const Pack<V> odd = Pack<V>{low.re - high.re, low.im + high.im} * factor;
  low = even + odd;
  high = {even.re - odd.re, odd.im - even.im};
}

template <class T>
void untangle(T* tile, const std::complex<T>* factors, std::int64_t half) {
  for (std::int64_t k = 0; k <= half / 2; ++k) {
    auto low = load_pack(tile + (k * pack_size<T>));
    auto high = load_pack(tile + ((half - k) * pack_size<T>));
    untangle_pair(low, high, broadcast(factors[k]));
    store_pack(low, tile + (k * pack_size<T>));
    store_pack(high, tile + ((half - k) * pack_size<T>));
  }
}

template <class T>
void hartley(const T* in, T* out, std::int64_t n) {
  const Tag<T> tag;
  hn::StoreU(hn::LoadU(tag, in), tag, out);
  for (std::int64_t k = 1; k <= n / 2; ++k) {
    const auto bin = load_pack(in + (k * pack_size<T>));
    hn::StoreU(bin.re - bin.im, tag, out + (k * lanes<T>));
    hn::StoreU(bin.re + bin.im, tag, out + ((n - k) * lanes<T>));
  }
}

// Along one line, the lanes hold neighbouring elements, and a tag of one lane finishes the line.

template <class D, class T>
HWY_INLINE Pack<hn::Vec<D>> load_run(D tag, const T* from, Gain<T> gain = {1, 1}) {
  hn::Vec<D> re;
  hn::Vec<D> im;
  hn::LoadInterleaved2(tag, from, re, im);
  return {re * hn::Set(tag, gain.even), im * hn::Set(tag, gain.odd)};
}

template <class D, class T>
HWY_INLINE void store_run(const Pack<hn::Vec<D>>& value, D tag, T* to, T sign = 1) {
  hn::StoreInterleaved2(value.re, value.im * hn::Set(tag, sign), tag, to);
}

template <class D>
HWY_INLINE Pack<hn::Vec<D>> reversed(D tag, const Pack<hn::Vec<D>>& value) {
  if constexpr (hn::MaxLanes(D{}) == 1) {
    return value;
  } else {
    return {hn::Reverse(tag, value.re), hn::Reverse(tag, value.im)};
  }
}

template <class T, class D = Tag<T>>
void modulate_line(const T* in, const std::complex<T>* factors, Gain<T> gain, T* out,
                   std::int64_t count) {
  constexpr D tag;
  constexpr std::int64_t width = hn::MaxLanes(tag);
  std::int64_t j = 0;
  for (; j + width <= count; j += width) {
    const auto factor = load_run(tag, reinterpret_cast<const T*>(factors + j), gain);
    store_run(load_run(tag, in + (2 * j)) * factor, tag, out + (2 * j));
  }
  if constexpr (width > 1) {
    modulate_line<T, hn::CappedTag<T, 1>>(in + (2 * j), factors + j, gain, out + (2 * j),
                                          count - j);
  }
}

template <class T, class D = Tag<T>>
void untangle_line(const T* in, const std::complex<T>* factors, T sign, T* out, std::int64_t half,
                   std::int64_t begin, std::int64_t end) {
  constexpr D tag;
  constexpr std::int64_t width = hn::MaxLanes(tag);
  const Gain<T> gain{1, sign};
  std::int64_t k = begin;
  for (; k + width <= end; k += width) {
    const std::int64_t mirrored = half - k - (width - 1);
    auto low = load_run(tag, in + (2 * k), gain);
    auto high = reversed(tag, load_run(tag, in + (2 * mirrored), gain));
    untangle_pair(low, high, load_run(tag, reinterpret_cast<const T*>(factors + k)));
    store_run(low, tag, out + (2 * k), sign);
    store_run(reversed(tag, high), tag, out + (2 * mirrored), sign);
  }
  if constexpr (width > 1) {
    untangle_line<T, hn::CappedTag<T, 1>>(in, factors, sign, out, half, k, end);
  }
}

}  // namespace tenon::cpu::fourier::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
