// Logarithms, the inverse hyperbolic functions, and powers.
// Highway includes this once for each instruction set, which the toggling guard allows.
#if defined(TENON_MAP_MATH_LOGARITHM_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TENON_MAP_MATH_LOGARITHM_INL
#undef TENON_MAP_MATH_LOGARITHM_INL
#else
#define TENON_MAP_MATH_LOGARITHM_INL
#endif

#include "map/kernels/math/exponential-inl.hpp"

#ifdef TENON_OWN_MATH

HWY_BEFORE_NAMESPACE();
namespace tenon::cpu::map::HWY_NAMESPACE::math {

/// log(1 + f) is s + s^3 / 12 + s^5 P(s^2), where s = f / (1 + f / 2). These are P's.
template <class V>
inline constexpr auto log_coefficients =
    by_width<V>(std::array{0.012500126F, 0.0022285073F, 0.00046647715F},
                std::array{0.01250000000000666, 0.0022321428564334093, 0.0004340278066536258,
                           8.877781160603878e-05, 1.878695007618817e-05, 4.024062077735154e-06,
                           1.0504017619651363e-06});
/// The same, for a logarithm whose error an exponent will magnify.
template <class V>
inline constexpr auto precise_log_coefficients =
    by_width<V>(std::array{0.012499998F, 0.0022322235F, 0.00043273254F, 9.7241515e-05F},
                std::array{0.012499999999999909, 0.0022321428571549754, 0.00043402777715410195,
                           8.877842578571826e-05, 1.87797892098402e-05, 4.071420108500726e-06,
                           8.843383156048459e-07, 2.399062217248437e-07});

/// A positive normal number is 2^count * (1 + fraction), with the fraction in [-0.25, 0.5).
template <class V>
struct Binade {
  V count;
  V fraction;
  V inverse_scale;  ///< 2^-count, unless that is denormal.
};

template <class V>
HWY_INLINE Binade<V> split_binade(V x) {
  const auto one = bits_of(all<V>(1));
  const auto biased = hn::ShiftRight<fraction_bits<V>>(bits_of(x) + (one - bits_of(all<V>(0.75))));
  const auto scale = hn::ShiftLeft<fraction_bits<V>>(biased);
  return {
      from_bits<V>(biased + bits_of(all<V>(shifter<V>))) - all<V>(shifter<V> + exponent_bias<V>),
      from_bits<V>(bits_of(x) + one - scale) - all<V>(1), from_bits<V>(one + one - scale)};
}

/// The series' s, from f and perhaps a low part of that.
template <class V, class... Low>
HWY_INLINE Wide<V> log_argument(V f, Low... low) {
  const V half = f * all<V>(0.5);
  const V inverse = all<V>(1) / (half + all<V>(1));
  const V s = f * inverse;
  return {s, (hn::NegMulAdd(s, half, f - s) + ... + (low * inverse)) * inverse};
}

/// log(1 + f), not normalised.
template <class V, class... Low>
HWY_INLINE Wide<V> small_log1p(V f, Low... low) {
  const Wide<V> s = log_argument(f, low...);
  const V square = s.high * s.high;
  const V series = hn::MulAdd(polynomial(square, log_coefficients<V>), square, all<V>(1.0 / 12));
  return {s.high, hn::MulAdd(square * s.high, series, s.low)};
}

/// count * unit + x, where x is smaller than the unit.
template <class V>
HWY_INLINE Wide<V> add_units(V count, Wide<V> unit, Wide<V> x) {
  const Wide<V> whole = wide_product(count, unit.high);
  const Wide<V> total = wide_sum(whole.high, x.high);
  return {total.high, (hn::MulAdd(count, unit.low, whole.low) + total.low) + x.low};
}

template <class V>
HWY_INLINE auto is_positive_normal(V x) {
  return hn::And(x >= all<V>(Limits<V>::min()), x <= all<V>(Limits<V>::max()));
}

template <class V>
HWY_INLINE V finish_log(V x, V value) {
  return hn::IfThenElse(x == all<V>(0), all<V>(-Limits<V>::infinity()),
                        only_where(is_positive_normal(x), value));
}

template <class V>
HWY_INLINE V log(V x) {
  const Binade<V> parts = split_binade(x);
  return finish_log(x,
                    rounded(add_units(parts.count, log_of_two<V>(), small_log1p(parts.fraction))));
}

template <class V>
HWY_INLINE V log2(V x) {
  const Binade<V> parts = split_binade(x);
  const Wide<V> part = wide_product(small_log1p(parts.fraction),
                                    wide_constant<V>(std::numbers::log2e, 2.0355273740931033e-17));
  const Wide<V> total = wide_sum(parts.count, part.high);
  return finish_log(x, total.high + (total.low + part.low));
}

template <class V>
HWY_INLINE V log10(V x) {
  const Binade<V> parts = split_binade(x);
  const Wide<V> part = wide_product(small_log1p(parts.fraction),
                                    wide_constant<V>(std::numbers::log10e, 1.098319650216765e-17));
  const Wide<V> unit = wide_constant<V>(0.3010299956639812, -2.8037281277851704e-18);
  return finish_log(x, rounded(add_units(parts.count, unit, part)));
}

/// `low`, if given, is a low part of x.
template <class V, class... Low>
HWY_INLINE V wide_log1p(V x, Low... low) {
  const V sum = x + all<V>(1);
  const Binade<V> parts = split_binade(sum);
  const V fraction = hn::MulAdd(x, parts.inverse_scale, parts.inverse_scale - all<V>(1));
  const Wide<V> part = small_log1p(fraction, (low * parts.inverse_scale)...);
  const auto is_covered = hn::And(sum > all<V>(0), sum < all<V>(Limits<V>::max() / 4));
  return only_where(is_covered, rounded(add_units(parts.count, log_of_two<V>(), part)));
}

template <class V>
HWY_INLINE V log1p(V x) {
  return hn::Or(wide_log1p(x), sign_of(x));
}

/// log(1 + |x| + (sqrt(1 + x^2) - 1)).
template <class V>
HWY_INLINE V asinh(V x) {
  const Wide<V> square = wide_multiply_add(x, x, all<V>(1));
  const V root = hn::Sqrt(square.high);
  const V root_error = (hn::NegMulAdd(root, root, square.high) + square.low) / (root + root);
  const Wide<V> total = wide_sum(hn::Abs(x), root - all<V>(1));
  return hn::Or(wide_log1p(total.high, total.low + root_error), sign_of(x));
}

/// log(1 + sqrt(x^2 - 1) + (x - 1)).
template <class V>
HWY_INLINE V acosh(V x) {
  const V one = all<V>(1);
  const Wide<V> square = wide_product(x, x);
  const V root = hn::Sqrt(hn::MulSub(x, x, one));
  const V root_error = (hn::NegMulAdd(root, root, square.high - one) + square.low) / (root + root);
  const Wide<V> total = wide_sum(root, x - one);
  return only_where(x > one, wide_log1p(total.high, total.low + root_error));
}

/// log(1 + 2x / (1 - x)) / 2.
template <class V>
HWY_INLINE V atanh(V x) {
  const V size = hn::Abs(x);
  const Wide<V> ratio =
      wide_quotient(Wide<V>{size + size, all<V>(0)}, wide_sum(all<V>(1), hn::Neg(size)));
  const V value = wide_log1p(ratio.high, ratio.low) * all<V>(0.5);
  return hn::Or(only_where(size < all<V>(1), value), sign_of(x));
}

/// x^(-1/3) within 3.5%. A float's bits, read as a whole number, are nearly its logarithm.
template <class V>
HWY_INLINE V rough_inverse_cbrt(V x) {
  constexpr int dropped = (8 * sizeof(Real<V>)) - fraction_bits<V>;
  // From here on, a float's fraction bits count in units.
  constexpr double base = 1 / Limits<V>::epsilon();
  constexpr double of_one = ((exponent_bias<V> * 4.0 / 3) - 0.0668) * base / (1 << dropped);
  const V counted = hn::Or(from_bits<V>(hn::ShiftRight<dropped>(bits_of(x))), all<V>(base));
  const V third = hn::MulAdd(counted, all<V>(-1.0 / 3), all<V>((base * 4 / 3) + of_one));
  return from_bits<V>(hn::ShiftLeft<dropped>(bits_of(third)));
}

/// Refines the inverse, which takes no division, and ends with a step of Newton's method on the
/// exact residual. So whole roots are exact.
template <class V>
HWY_INLINE V cbrt(V x) {
  const V size = hn::Abs(x);
  const V third = all<V>(1.0 / 3);
  V inverse = rough_inverse_cbrt(size);
  V error = hn::NegMulAdd(size * inverse, inverse * inverse, all<V>(1));
  const V series = hn::MulAdd(hn::MulAdd(error, all<V>(14.0 / 81), all<V>(2.0 / 9)), error, third);
  inverse = hn::MulAdd(inverse * error, series, inverse);
  if constexpr (sizeof(Real<V>) == 8) {
    error = hn::NegMulAdd(size * inverse, inverse * inverse, all<V>(1));
    inverse = hn::MulAdd(inverse * third, error, inverse);
  }
  const V inverse_square = inverse * inverse;
  const V root = x * inverse_square;
  const Wide<V> square = wide_product(root, root);
  const V residual = hn::NegMulAdd(square.low, root, hn::NegMulAdd(square.high, root, x));
  // The residual of a smaller number is denormal. An infinity has made NaN already.
  const V value = only_where(size > all<V>(Limits<V>::min() / Limits<V>::epsilon()),
                             hn::MulAdd(residual, inverse_square * third, root));
  return hn::IfThenElse(x == all<V>(0), x, value);
}

/// The part of a power that depends on its base alone.
template <class V>
struct Base {
  V value;
  Wide<V> logarithm;  ///< Of its magnitude, with some 12 bits to spare.
  V s;                ///< The logarithm's error shrinks with this.
};

template <class V>
HWY_INLINE Base<V> prepare_base(V x) {
  const V size = hn::Abs(x);
  const Binade<V> parts = split_binade(size);
  const Wide<V> s = log_argument(parts.fraction);
  const Wide<V> square = wide_product(s, s);
  const Wide<V> series =
      wide_sum(all<V>(1.0 / 12),
               hn::MulAdd(polynomial(square.high, precise_log_coefficients<V>), square.high,
                          wide_constant<V>(1.0 / 12, 4.625929269271485e-18).low));
  const Wide<V> tail = wide_product(wide_product(square, s), series);
  const Wide<V> part = wide_sum(s.high, tail.high);
  const Wide<V> total =
      add_units(parts.count, log_of_two<V>(), {part.high, part.low + (s.low + tail.low)});
  return {x, {only_where(is_positive_normal(size), total.high), total.low}, s.high};
}

template <class V>
HWY_INLINE V pow(const Base<V>& base, V y) {
  const Wide<V> product = wide_product(y, base.logarithm.high);
  const V size =
      precise_exp(split_exponent(product.high, hn::MulAdd(y, base.logarithm.low, product.low)));
  const auto is_covered =
      hn::And(hn::Abs(product.high) < all<V>(plain_exponents<V>), hn::Abs(y * base.s) < all<V>(64));
  const V half = y * all<V>(0.5);
  const V of_negative =
      only_where(hn::Floor(y) == y, hn::IfThenElse(hn::Floor(half) == half, size, hn::Neg(size)));
  return only_where(is_covered, hn::IfThenElse(base.value < all<V>(0), of_negative, size));
}

}  // namespace tenon::cpu::map::HWY_NAMESPACE::math
HWY_AFTER_NAMESPACE();

#endif
#endif
