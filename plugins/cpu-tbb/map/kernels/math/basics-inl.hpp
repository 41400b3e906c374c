// What the elementary functions are built from. They need a fused multiply-add, are within 1 ULP,
// and give NaN for the rare arguments that they leave to a slower library.
//
// Their polynomials are near-minimax fits, weighted by their effect on the result. The constant
// term comes first.
// Highway includes this once for each instruction set, which the toggling guard allows.
#if defined(TENON_MAP_MATH_BASICS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TENON_MAP_MATH_BASICS_INL
#undef TENON_MAP_MATH_BASICS_INL
#else
#define TENON_MAP_MATH_BASICS_INL
#endif

#include <bit>
#include <numbers>

#include "map/kernels/vector_math-inl.hpp"

#undef TENON_OWN_MATH
#if defined(TENON_SLEEF_FLOAT) && HWY_NATIVE_FMA
#define TENON_OWN_MATH
#endif

#ifdef TENON_OWN_MATH

HWY_BEFORE_NAMESPACE();
namespace tenon::cpu::map::HWY_NAMESPACE::math {

template <class V>
using Real = hn::TFromV<V>;
template <class V>
using Limits = std::numeric_limits<Real<V>>;
template <class V>
using Word = hwy::MakeUnsigned<Real<V>>;

/// The first for vectors of float, and the second for those of double.
template <class V>
constexpr auto by_width(const auto& narrow, const auto& wide) {
  if constexpr (sizeof(Real<V>) == 4) {
    return narrow;
  } else {
    return wide;
  }
}

template <class V>
HWY_INLINE V all(double value) {
  return hn::Set(tag<Real<V>>, static_cast<Real<V>>(value));
}

template <class V>
HWY_INLINE Vector<Word<V>> bits_of(V x) {
  return hn::BitCast(tag<Word<V>>, x);
}

template <class V>
HWY_INLINE V from_bits(Vector<Word<V>> bits) {
  return hn::BitCast(tag<Real<V>>, bits);
}

template <class V>
inline constexpr int fraction_bits = Limits<V>::digits - 1;
template <class V>
inline constexpr int exponent_bias = Limits<V>::max_exponent - 1;
/// Adding this rounds a number to a whole one, which the sum's last bits then hold.
template <class V>
inline constexpr double shifter = by_width<V>(0x1.8p23, 0x1.8p52);

template <class V>
HWY_INLINE V sign_of(V x) {
  return hn::And(x, hn::SignBit(tag<Real<V>>));
}

template <class V, class Mask>
HWY_INLINE V only_where(Mask is_covered, V value) {
  return hn::IfThenElse(is_covered, value, hn::NaN(tag<Real<V>>));
}

/// The polynomial whose coefficients are every `step`th from `first` on.
template <std::size_t first, std::size_t step, class V, std::size_t count>
HWY_INLINE V horner(V x, const std::array<Real<V>, count>& coefficients) {
  const V constant = all<V>(coefficients[first]);
  if constexpr (first + step >= count) {
    return constant;
  } else {
    return hn::MulAdd(horner<first + step, step>(x, coefficients), x, constant);
  }
}

/// A long one runs as two chains, which halves the wait. The constant term is still added last.
template <class V, std::size_t count>
HWY_INLINE V polynomial(V x, const std::array<Real<V>, count>& coefficients) {
  if constexpr (count < 7) {
    return horner<0, 1>(x, coefficients);
  } else {
    const V square = x * x;
    const V rest =
        hn::MulAdd(horner<2, 2>(square, coefficients), x, horner<1, 2>(square, coefficients));
    return hn::MulAdd(rest, x, all<V>(coefficients[0]));
  }
}

/// A number with more digits than one float has: the sum of two.
template <class V>
struct Wide {
  V high;
  V low;
};

template <class V>
HWY_INLINE V rounded(Wide<V> x) {
  return x.high + x.low;
}

/// Exact if `larger` is that, or is 0.
template <class V>
HWY_INLINE Wide<V> wide_sum(V larger, V smaller) {
  const V high = larger + smaller;
  return {high, (larger - high) + smaller};
}

/// The same number, with a low part that is only the high one's rounding error.
template <class V>
HWY_INLINE Wide<V> normalised(Wide<V> x) {
  return wide_sum(x.high, x.low);
}

/// x * y + z, where the result has no finer last place than its difference from z.
template <class V>
HWY_INLINE Wide<V> wide_multiply_add(V x, V y, V z) {
  const V high = hn::MulAdd(x, y, z);
  return {high, hn::MulAdd(x, y, z - high)};
}

template <class V>
HWY_INLINE Wide<V> wide_product(V x, V y) {
  const V high = x * y;
  return {high, hn::MulSub(x, y, high)};
}

/// Drops the product of the low parts.
template <class V>
HWY_INLINE Wide<V> wide_product(Wide<V> x, Wide<V> y) {
  const Wide<V> product = wide_product(x.high, y.high);
  return {product.high, hn::MulAdd(x.low, y.high, hn::MulAdd(x.high, y.low, product.low))};
}

/// `y` is normalised.
template <class V>
HWY_INLINE Wide<V> wide_quotient(Wide<V> x, Wide<V> y) {
  const V inverse = all<V>(1) / y.high;
  const V high = x.high * inverse;
  const V rest = hn::NegMulAdd(high, y.high, x.high) + hn::NegMulAdd(high, y.low, x.low);
  return {high, rest * inverse};
}

/// A constant that is given as the nearest double, and what that lacks.
template <class V>
HWY_INLINE Wide<V> wide_constant(double high, double low) {
  return {all<V>(high), all<V>((high - static_cast<Real<V>>(high)) + low)};
}

template <class V>
HWY_INLINE Wide<V> log_of_two() {
  return wide_constant<V>(std::numbers::ln2, 2.3190468138462996e-17);
}

}  // namespace tenon::cpu::map::HWY_NAMESPACE::math
HWY_AFTER_NAMESPACE();

#endif
#endif
