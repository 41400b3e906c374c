// Complex arithmetic on vectors, with the parts apart. Included once for each instruction set.
#if defined(TENON_FFT_PACK_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TENON_FFT_PACK_INL
#undef TENON_FFT_PACK_INL
#else
#define TENON_FFT_PACK_INL
#endif

#include <hwy/highway.h>

#include <utility>

#include "fft/kernels.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenon::cpu::fourier::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
using Tag = hn::CappedTag<T, max_vector_bytes / sizeof(T)>;

template <class T>
using Vector = hn::Vec<Tag<T>>;

template <class T>
inline constexpr int lanes = hn::MaxLanes(Tag<T>{});

/// The scalars in one complex element of a tile.
template <class T>
inline constexpr std::int64_t pack_size = 2 * lanes<T>;

/// One complex number in each lane.
template <class V>
struct Pack {
  V re;
  V im;
};

template <class T>
HWY_INLINE Pack<Vector<T>> load_pack(const T* from) {
  return {hn::LoadU(Tag<T>{}, from), hn::LoadU(Tag<T>{}, from + lanes<T>)};
}

template <class T>
HWY_INLINE void store_pack(const Pack<Vector<T>>& value, T* to) {
  hn::StoreU(value.re, Tag<T>{}, to);
  hn::StoreU(value.im, Tag<T>{}, to + lanes<T>);
}

template <class T>
inline constexpr auto each_lane = std::make_integer_sequence<int, lanes<T>>{};

/// The given lanes, where y's are numbered after x's.
template <int... lane, class V>
HWY_INLINE V shuffle(V x, V y) {
#if HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128
  const hn::DFromV<V> tag;
  hn::TFromV<V> both[2 * sizeof...(lane)];
  hn::StoreU(x, tag, both);
  hn::StoreU(y, tag, both + sizeof...(lane));
  const hn::TFromV<V> chosen[]{both[lane]...};
  return hn::LoadU(tag, chosen);
#else
  return V{__builtin_shufflevector(x.raw, y.raw, lane...)};
#endif
}

// In memory the parts of complex numbers alternate, so that a pack is two vectors of pairs.

template <class V, int... lane>
HWY_INLINE Pack<V> from_pairs(V low, V high, std::integer_sequence<int, lane...> /*lanes*/) {
  return {shuffle<(2 * lane)...>(low, high), shuffle<((2 * lane) + 1)...>(low, high)};
}

/// The first vector of pairs if `half` is 0, and the second if it is 1.
template <int half, class V, int... lane>
HWY_INLINE V to_pairs(const Pack<V>& value, std::integer_sequence<int, lane...> /*lanes*/) {
  constexpr int count = sizeof...(lane);
  constexpr int first = half * count;
  return shuffle<(((first + lane) / 2) + ((first + lane) % 2 * count))...>(value.re, value.im);
}

template <class T>
HWY_INLINE Pack<Vector<T>> load_pairs(const T* from) {
  return from_pairs(hn::LoadU(Tag<T>{}, from), hn::LoadU(Tag<T>{}, from + lanes<T>), each_lane<T>);
}

template <class T>
HWY_INLINE void store_pairs(const Pack<Vector<T>>& value, T* to) {
  hn::StoreU(to_pairs<0>(value, each_lane<T>), Tag<T>{}, to);
  hn::StoreU(to_pairs<1>(value, each_lane<T>), Tag<T>{}, to + lanes<T>);
}

template <class T>
HWY_INLINE Pack<Vector<T>> broadcast(const std::complex<T>& value) {
  const T* parts = reinterpret_cast<const T*>(&value);
  return {hn::Set(Tag<T>{}, parts[0]), hn::Set(Tag<T>{}, parts[1])};
}

template <class V>
HWY_INLINE Pack<V> operator+(const Pack<V>& a, const Pack<V>& b) {
  return {a.re + b.re, a.im + b.im};
}

template <class V>
HWY_INLINE Pack<V> operator-(const Pack<V>& a, const Pack<V>& b) {
  return {a.re - b.re, a.im - b.im};
}

template <class V>
HWY_INLINE Pack<V> operator*(const Pack<V>& a, const Pack<V>& b) {
  return {hn::NegMulAdd(a.im, b.im, a.re * b.re), hn::MulAdd(a.im, b.re, a.re * b.im)};
}

template <class V>
HWY_INLINE Pack<V> operator*(const Pack<V>& a, V b) {
  return {a.re * b, a.im * b};
}

template <class V>
HWY_INLINE Pack<V> conjugate(const Pack<V>& a) {
  return {a.re, hn::Neg(a.im)};
}

// Each of the rest has a complex and a real form, so that one butterfly serves both.

/// a * b + c
template <class V>
HWY_INLINE Pack<V> multiply_add(const Pack<V>& a, V b, const Pack<V>& c) {
  return {hn::MulAdd(a.re, b, c.re), hn::MulAdd(a.im, b, c.im)};
}

template <class V>
HWY_INLINE V multiply_add(V a, V b, V c) {
  return hn::MulAdd(a, b, c);
}

/// a + i b
template <class V>
HWY_INLINE Pack<V> plus_i(const Pack<V>& a, const Pack<V>& b) {
  return {a.re - b.im, a.im + b.re};
}

template <class V>
HWY_INLINE Pack<V> plus_i(V a, V b) {
  return {a, b};
}

/// a - i b
template <class V>
HWY_INLINE Pack<V> minus_i(const Pack<V>& a, const Pack<V>& b) {
  return {a.re + b.im, a.im - b.re};
}

template <class V>
HWY_INLINE Pack<V> minus_i(V a, V b) {
  return {a, hn::Neg(b)};
}

template <class V>
HWY_INLINE Pack<V> as_pack(const Pack<V>& a) {
  return a;
}

template <class V>
HWY_INLINE Pack<V> as_pack(V a) {
  return {a, hn::Zero(hn::DFromV<V>{})};
}

}  // namespace tenon::cpu::fourier::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
