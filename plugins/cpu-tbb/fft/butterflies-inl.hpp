// Small forward transforms of a tile's elements. Included once for each instruction set.
#if defined(TENON_FFT_BUTTERFLIES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TENON_FFT_BUTTERFLIES_INL
#undef TENON_FFT_BUTTERFLIES_INL
#else
#define TENON_FFT_BUTTERFLIES_INL
#endif

#include <numbers>

#include "fft/pack-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenon::cpu::fourier::HWY_NAMESPACE {

/// Stands for an odd radix that is known only at run time.
inline constexpr int any_radix = 0;

enum class Source { real, plain, twiddled };

/// A butterfly's inputs, `stride` scalars apart.
template <class T, Source source>
struct Operands {
  const T* data;
  std::int64_t stride;
  const std::complex<T>* twiddles;

  HWY_INLINE auto operator[](int q) const {
    if constexpr (source == Source::real) {
      return hn::LoadU(Tag<T>{}, data + (q * stride));
    } else if constexpr (source == Source::plain) {
      return load_pack(data + (q * stride));
    } else {
      return q == 0 ? load_pack(data) : load_pack(data + (q * stride)) * broadcast(twiddles[q - 1]);
    }
  }
};

/// Its outputs, which may replace the inputs: every butterfly reads them all before it writes.
template <class T>
struct Results {
  T* data;
  std::int64_t stride;

  HWY_INLINE void set(int k, const Pack<Vector<T>>& value) const {
    store_pack(value, data + (k * stride));
  }
};

template <class P>
HWY_INLINE void transform_four(const P& a, const P& b, const P& c, const P& d, P (&y)[4]) {
  const P even_sum = a + c;
  const P even_difference = a - c;
  const P odd_sum = b + d;
  const P odd_difference = b - d;
  y[0] = even_sum + odd_sum;
  y[1] = minus_i(even_difference, odd_difference);
  y[2] = even_sum - odd_sum;
  y[3] = plus_i(even_difference, odd_difference);
}

/// x exp(-2 pi i k / 16), for the k that a transform of 4 by 4 needs.
template <class T, class P>
HWY_INLINE P turned(const P& x, int k) {
  constexpr T cosine = 0.92387953251128675613;
  constexpr T sine = 0.38268343236508977173;
  constexpr T root_half = std::numbers::sqrt2_v<T> / 2;
  const auto all = [](T value) HWY_ATTR { return hn::Set(Tag<T>{}, value); };
  switch (k) {
    case 0:
      return x;
    case 1:
      return x * P{all(cosine), all(-sine)};
    case 2:
      return minus_i(x, x) * all(root_half);
    case 3:
      return x * P{all(sine), all(-cosine)};
    case 4:
      return {x.im, hn::Neg(x.re)};
    case 6:
      return plus_i(x, x) * all(-root_half);
    default:
      return x * P{all(-cosine), all(sine)};
  }
}

template <class T, class Inputs, class Outputs>
HWY_INLINE void transform_sixteen(const Inputs& x, const Outputs& y) {
  using P = Pack<Vector<T>>;
  P columns[4][4];
#pragma GCC unroll 4
  for (int q = 0; q < 4; ++q) {
    transform_four(x[q], x[q + 4], x[q + 8], x[q + 12], columns[q]);
  }
#pragma GCC unroll 4
  for (int k = 0; k < 4; ++k) {
    P bins[4];
    transform_four(columns[0][k], turned<T>(columns[1][k], k), turned<T>(columns[2][k], 2 * k),
                   turned<T>(columns[3][k], 3 * k), bins);
#pragma GCC unroll 4
    for (int q = 0; q < 4; ++q) {
      y.set(k + (4 * q), bins[q]);
    }
  }
}

template <int radix, class T, class Inputs, class Outputs>
HWY_INLINE void even_butterfly(const Inputs& x, const Outputs& y) {
  using P = Pack<Vector<T>>;
  if constexpr (radix == 2) {
    const P a = x[0];
    const P b = x[1];
    y.set(0, a + b);
    y.set(1, a - b);
  } else if constexpr (radix == 4) {
    P bins[4];
    transform_four(x[0], x[1], x[2], x[3], bins);
#pragma GCC unroll 4
    for (int k = 0; k < 4; ++k) {
      y.set(k, bins[k]);
    }
  } else if constexpr (radix == 16) {
    transform_sixteen<T>(x, y);
  } else {
    P even[4];
    P odd[4];
    transform_four(x[1], x[3], x[5], x[7], odd);
    transform_four(x[0], x[2], x[4], x[6], even);
    y.set(0, even[0] + odd[0]);
    y.set(4, even[0] - odd[0]);
    y.set(2, minus_i(even[2], odd[2]));
    y.set(6, plus_i(even[2], odd[2]));
    const auto root_half = hn::Set(Tag<T>{}, std::numbers::sqrt2_v<T> / 2);
    const P first = minus_i(odd[1], odd[1]) * root_half;
    y.set(1, even[1] + first);
    y.set(5, even[1] - first);
    const P third = plus_i(odd[3], odd[3]) * root_half;
    y.set(3, even[3] - third);
    y.set(7, even[3] + third);
  }
}

/// Inputs q and radix - q enter bins k and radix - k only by their sum and their difference.
template <int radix, class T, Source source>
HWY_INLINE void odd_butterfly(Operands<T, source> x, const std::complex<T>* roots, Results<T> y) {
  constexpr int half = radix / 2;
  using Value = decltype(x[0]);
  Value sums[half + 1];
  Value differences[half + 1];
  const Value first = x[0];
  Value total = first;
#pragma GCC unroll 8
  for (int q = 1; q <= half; ++q) {
    const Value low = x[q];
    const Value high = x[radix - q];
    sums[q] = low + high;
    differences[q] = low - high;
    total = total + sums[q];
  }
  y.set(0, as_pack(total));
#pragma GCC unroll 8
  for (int k = 1; k <= half; ++k) {
    Value cosines = multiply_add(sums[1], broadcast(roots[k]).re, first);
    Value sines = differences[1] * broadcast(roots[k]).im;
#pragma GCC unroll 8
    for (int q = 2; q <= half; ++q) {
      const auto root = broadcast(roots[k * q % radix]);
      cosines = multiply_add(sums[q], root.re, cosines);
      sines = multiply_add(differences[q], root.im, sines);
    }
    y.set(k, plus_i(cosines, sines));
    y.set(radix - k, minus_i(cosines, sines));
  }
}

/// The same for any odd radix. It sums for two bins at a time, to hide the additions' latency.
template <class T, Source source>
HWY_NOINLINE void large_butterfly(Operands<T, source> x, const std::complex<T>* roots, int radix,
                                  Results<T> y) {
  using Value = decltype(x[0]);
  const int half = radix / 2;
  Value sums[(max_radix / 2) + 1];
  Value differences[(max_radix / 2) + 1];
  const Value first = x[0];
  Value total = first;
  for (int q = 1; q <= half; ++q) {
    const Value low = x[q];
    const Value high = x[radix - q];
    sums[q] = low + high;
    differences[q] = low - high;
    total = total + sums[q];
  }
  y.set(0, as_pack(total));
  for (int k = 1; k <= half; k += 2) {
    Value cosines[2];
    Value sines[2];
    int turn[2] = {k, k + 1};
#pragma GCC unroll 2
    for (int i = 0; i < 2; ++i) {
      cosines[i] = multiply_add(sums[1], broadcast(roots[k + i]).re, first);
      sines[i] = differences[1] * broadcast(roots[k + i]).im;
    }
    for (int q = 2; q <= half; ++q) {
#pragma GCC unroll 2
      for (int i = 0; i < 2; ++i) {
        turn[i] += k + i;
        turn[i] = turn[i] >= radix ? turn[i] - radix : turn[i];
        const auto root = broadcast(roots[turn[i]]);
        cosines[i] = multiply_add(sums[q], root.re, cosines[i]);
        sines[i] = multiply_add(differences[q], root.im, sines[i]);
      }
    }
#pragma GCC unroll 2
    for (int i = 0; i < 2; ++i) {
      y.set(k + i, plus_i(cosines[i], sines[i]));
      y.set(radix - k - i, minus_i(cosines[i], sines[i]));
    }
  }
}

template <int radix, class T, Source source>
HWY_INLINE void butterfly(Operands<T, source> x, const std::complex<T>* roots, int actual_radix,
                          Results<T> y) {
  if constexpr (radix == any_radix) {
    large_butterfly(x, roots, actual_radix, y);
  } else if constexpr (radix % 2 == 1) {
    odd_butterfly<radix>(x, roots, y);
  } else {
    even_butterfly<radix, T>(x, y);
  }
}

}  // namespace tenon::cpu::fourier::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
