// The exponential, and the functions that are made from it.
// Highway includes this once for each instruction set, which the toggling guard allows.
#if defined(TENON_MAP_MATH_EXPONENTIAL_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TENON_MAP_MATH_EXPONENTIAL_INL
#undef TENON_MAP_MATH_EXPONENTIAL_INL
#else
#define TENON_MAP_MATH_EXPONENTIAL_INL
#endif

#include "map/kernels/math/basics-inl.hpp"

#ifdef TENON_OWN_MATH

HWY_BEFORE_NAMESPACE();
namespace tenon::cpu::map::HWY_NAMESPACE::math {

/// Up to here, e^x and half its reciprocal are normal numbers.
template <class V>
inline constexpr double plain_exponents = by_width<V>(86.0, 707.0);

/// Of (e^r - 1 - r) / r^2, for |r| up to log(2) / 2.
template <class V>
inline constexpr auto exp_coefficients = by_width<V>(
    std::array{0.5F, 0.16666666F, 0.041666478F, 0.008333568F, 0.0013933742F, 0.00019741959F},
    std::array{0.5, 0.16666666666666677, 0.0416666666666666, 0.008333333333321398,
               0.001388888888892836, 0.00019841269886771231, 2.4801587227691094e-05,
               2.755724350255661e-06, 2.7557361519783324e-07, 2.5109302832454372e-08,
               2.0886847172900163e-09});

/// e^x is scale * e^rest.
template <class V>
struct Exponent {
  V scale;
  Wide<V> rest;
};

/// `low`, if given, is a low part of x.
template <class V, class... Low>
HWY_INLINE Exponent<V> split_exponent(V x, Low... low) {
  const V offset = all<V>(shifter<V> + exponent_bias<V>);
  const V shifted = hn::MulAdd(x, all<V>(std::numbers::log2e), offset);
  const V minus_count = offset - shifted;
  const V exact = hn::MulAdd(minus_count, log_of_two<V>().high, x);
  return {from_bits<V>(hn::ShiftLeft<fraction_bits<V>>(bits_of(shifted))),
          wide_sum(exact, ((minus_count * log_of_two<V>().low) + ... + low))};
}

/// e^r - 1, not normalised.
template <class V>
HWY_INLINE Wide<V> small_expm1(Wide<V> r) {
  const V correction = hn::MulAdd(r.low, r.high, r.low);
  return {r.high, hn::MulAdd(r.high * r.high, polynomial(r.high, exp_coefficients<V>), correction)};
}

/// Within little more than half an ULP, so that a result which a float holds is exact.
template <class V>
HWY_INLINE V precise_exp(Exponent<V> x) {
  const Wide<V> excess = small_expm1(x.rest);
  const Wide<V> total = wide_sum(all<V>(1), excess.high);
  return (total.high + (total.low + excess.low)) * x.scale;
}

template <class V>
HWY_INLINE V exp(V x) {
  const auto [scale, rest] = split_exponent(x);
  const V value = (rounded(small_expm1(rest)) + all<V>(1)) * scale;
  return hn::IfThenZeroElse(x < all<V>(by_width<V>(-104, -746)),
                            only_where(hn::Abs(x) < all<V>(plain_exponents<V>), value));
}

/// Of (2^r - 1 - r log(2)) / r^2, for |r| up to 1 / 2.
template <class V>
inline constexpr auto exp2_coefficients = [] {
  auto coefficients = exp_coefficients<V>;
  long double power = std::numbers::ln2_v<long double>;
  for (Real<V>& coefficient : coefficients) {
    power *= std::numbers::ln2_v<long double>;
    coefficient = static_cast<Real<V>>(coefficient * power);
  }
  return coefficients;
}();

template <class V>
HWY_INLINE V exp2(V x) {
  const V offset = all<V>(shifter<V> + exponent_bias<V>);
  const V shifted = x + offset;
  const V r = x - (shifted - offset);
  const V slope = hn::MulAdd(polynomial(r, exp2_coefficients<V>), r, all<V>(std::numbers::ln2));
  const V scale = from_bits<V>(hn::ShiftLeft<fraction_bits<V>>(bits_of(shifted)));
  return hn::IfThenZeroElse(x < all<V>(by_width<V>(-150, -1075)),
                            only_where(hn::Abs(x) < all<V>(exponent_bias<V> - 2),
                                       hn::MulAdd(slope, r, all<V>(1)) * scale));
}

/// scale * (1 + excess) + constant, given scale + constant.
template <class V>
HWY_INLINE Wide<V> scaled_and_moved(Wide<V> excess, V scale, V start) {
  const Wide<V> total = wide_multiply_add(scale, excess.high, start);
  return {total.high, hn::MulAdd(scale, excess.low, total.low)};
}

template <class V>
HWY_INLINE V expm1(V x) {
  const V floor = all<V>(-plain_exponents<V>);
  const auto [scale, rest] = split_exponent(hn::IfThenElse(x < floor, floor, x));
  const Wide<V> start = wide_sum(scale, all<V>(-1));
  const Wide<V> total = scaled_and_moved(small_expm1(rest), scale, start.high);
  const V value = hn::Or(total.high + (total.low + start.low), sign_of(x));
  return only_where(x < all<V>(plain_exponents<V>), value);
}

/// From the even and odd parts of e^r, which e^x and e^-x share.
template <bool is_odd, class V>
HWY_INLINE V hyperbolic(V size) {
  const auto [scale, rest] = split_exponent(size);
  const V square = rest.high * rest.high;
  const V even = square * horner<0, 2>(square, exp_coefficients<V>);
  const V odd = hn::MulAdd(square * rest.high, horner<1, 2>(square, exp_coefficients<V>), rest.low);
  const V rising = scale * all<V>(0.5);
  const V half_reciprocal =
      from_bits<V>(bits_of(all<V>(1)) + bits_of(all<V>(0.5)) - bits_of(scale));
  const V falling = is_odd ? hn::Neg(half_reciprocal) : half_reciprocal;
  const Wide<V> start = wide_sum(rising, falling);
  const V slope = rising - falling;
  const Wide<V> total = wide_multiply_add(slope, rest.high, start.high);
  const V errors = total.low + hn::NegMulAdd(start.low, rest.high, start.low);
  const V low = hn::MulAdd(start.high, even, hn::MulAdd(slope, odd, errors));
  return only_where(size < all<V>(plain_exponents<V>), total.high + low);
}

template <class V>
HWY_INLINE V sinh(V x) {
  return hn::Xor(hyperbolic<true>(hn::Abs(x)), sign_of(x));
}

template <class V>
HWY_INLINE V cosh(V x) {
  return hyperbolic<false>(hn::Abs(x));
}

/// (e^2x - 1) / (e^2x + 1).
template <class V>
HWY_INLINE V tanh(V x) {
  // Up to here, adding 1 to the scale is exact.
  const V border = all<V>(by_width<V>(8, 18));
  const V size = hn::Abs(x);
  const auto [scale, rest] = split_exponent(size + size);
  const Wide<V> excess = small_expm1(rest);
  const Wide<V> above = normalised(scaled_and_moved(excess, scale, scale - all<V>(1)));
  const V sum = above.high + all<V>(2);
  const Wide<V> below{sum, (above.high - (sum - all<V>(2))) + above.low};
  const V value = only_where(size < border, rounded(wide_quotient(above, below)));
  return hn::Or(hn::IfThenElse(size > all<V>(by_width<V>(9.1, 19.1)), all<V>(1), value),
                sign_of(x));
}

/// For double. The fits are of erf(x) / x - 1 in x^2 up to 1, and of log(erfc(x)) in x - 1 up to 6,
/// where erf rounds to 1.
template <class V>
HWY_INLINE V erf(V x) {
  constexpr std::array inner{
      0.12837916709551256,     -0.3761263890318347,     0.11283791670943219,
      -0.026866170643026575,   0.005223977605729029,    -0.000854832591965114,
      0.0001205529346521502,   -1.4924712509522804e-05, 1.6447154868122808e-06,
      -1.6206608356867929e-07, 1.3712628814674872e-08,  -7.783072047256754e-10};
  constexpr std::array outer{
      -1.8496055099332482,     -2.638967514234781,      -0.8431072563592646,
      -0.04156109802694058,    0.010033825191798334,    -0.001977901267500007,
      0.00023731656731880178,  2.6296112038726018e-05,  -2.719876824820636e-05,
      9.671310795348565e-06,   -2.1320383690842724e-06, 2.0497697575646158e-07,
      5.788551050840831e-08,   -3.333190060018436e-08,  8.500724807930974e-09,
      -1.3156454027335417e-09, 1.1894621842058206e-10,  -4.84682515465115e-12};
  const V one = all<V>(1);
  const V size = hn::Abs(x);
  const V complement =
      precise_exp(split_exponent(polynomial(hn::Min(size, all<V>(6)) - one, outer)));
  return hn::IfThenElse(size >= one, hn::Or(one - complement, sign_of(x)),
                        hn::MulAdd(x, horner<0, 1>(x * x, inner), x));
}

}  // namespace tenon::cpu::map::HWY_NAMESPACE::math
HWY_AFTER_NAMESPACE();

#endif
#endif
