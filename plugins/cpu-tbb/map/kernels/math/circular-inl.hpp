// The trigonometric functions and their inverses.
// Highway includes this once for each instruction set, which the toggling guard allows.
#if defined(TENON_MAP_MATH_CIRCULAR_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TENON_MAP_MATH_CIRCULAR_INL
#undef TENON_MAP_MATH_CIRCULAR_INL
#else
#define TENON_MAP_MATH_CIRCULAR_INL
#endif

#include "map/kernels/math/basics-inl.hpp"

#ifdef TENON_OWN_MATH

HWY_BEFORE_NAMESPACE();
namespace tenon::cpu::map::HWY_NAMESPACE::math {

/// Of (sin(r) - r) / r^3 in r^2, for |r| up to a little over pi / 4.
template <class V>
inline constexpr auto sine_coefficients =
    by_width<V>(std::array{-0.16666654F, 0.008332115F, -0.00019509549F},
                std::array{-0.16666666666666627, 0.008333333333321253, -0.00019841269828922332,
                           2.75573133924597e-06, -2.5050711840834235e-08, 1.58941294277759e-10});
/// Of (cos(r) - 1 + r^2 / 2) / r^4, likewise.
template <class V>
inline constexpr auto cosine_coefficients =
    by_width<V>(std::array{0.041666646F, -0.0013887306F, 2.443158e-05F},
                std::array{0.04166666666666659, -0.001388888888887226, 2.480158728836404e-05,
                           -2.755731403793291e-07, 2.0875681319431066e-09, -1.135750295325809e-11});
/// Of (atan(t) - t) / t^3 in t^2, for |t| up to 0.5.
template <class V>
inline constexpr auto atan_coefficients =
    by_width<V>(std::array{-0.3333323F, 0.19994082F, -0.14173394F, 0.1015271F, -0.05121018F},
                std::array{-0.33333333333332965, 0.19999999999899837, -0.14285714276147204,
                           0.11111110650649564, -0.09090896044018675, 0.0769207105567104,
                           -0.06663783733818834, 0.05858129587129462, -0.05121299440515165,
                           0.041846317706642516, -0.02740638413294665, 0.010097756773709155});
/// Of (asin(t) - t) / t^3, likewise.
template <class V>
inline constexpr auto asin_coefficients =
    by_width<V>(std::array{0.16666754F, 0.07495274F, 0.04547207F, 0.024174826F, 0.042170525F},
                std::array{0.166666666666654, 0.07500000000336571, 0.04464285682975012,
                           0.0303819590540379, 0.022371760376735165, 0.017359666747580316,
                           0.013885626655740555, 0.012166596838996945, 0.006539320472985381,
                           0.01949742366139942, -0.016176511462402874, 0.031880152648479196});

/// An angle as some right angles, and the sine and cosine of what is left.
template <class V>
struct Turn {
  Vector<Word<V>> quarters;  ///< In the last bits.
  Wide<V> sine;              ///< Not normalised, like the cosine. NaN if the angle is huge.
  Wide<V> cosine;
};

template <class V>
HWY_INLINE Turn<V> split_turn(V size) {
  constexpr auto right_angle =
      by_width<V>(std::array{1.5707964F, -4.371139e-08F, -1.7151245e-15F},
                  std::array{1.5707963267948966, 6.123233995736766e-17, -1.4973849048591698e-33});
  const V shifted = hn::MulAdd(size, all<V>(2 * std::numbers::inv_pi), all<V>(shifter<V>));
  const V minus_count = all<V>(shifter<V>) - shifted;
  const V exact = only_where(size < all<V>(by_width<V>(0x1p17, 0x1p30)),
                             hn::MulAdd(minus_count, all<V>(right_angle[0]), size));
  const Wide<V> second = wide_product(minus_count, all<V>(right_angle[1]));
  const auto [r, error] = wide_sum(exact, second.high);
  const V low = error + hn::MulAdd(minus_count, all<V>(right_angle[2]), second.low);

  const V square = r * r;
  const Wide<V> parabola = wide_multiply_add(r * all<V>(-0.5), r, all<V>(1));
  return {
      bits_of(shifted),
      {r, hn::MulAdd(square * r, polynomial(square, sine_coefficients<V>), low * parabola.high)},
      {parabola.high, hn::MulAdd(square * square, polynomial(square, cosine_coefficients<V>),
                                 hn::NegMulAdd(r, low, parabola.low))}};
}

template <class V>
HWY_INLINE auto is_odd(Vector<Word<V>> count) {
  return hn::RebindMask(tag<Real<V>>, hn::TestBit(count, hn::Set(tag<Word<V>>, 1)));
}

/// The sine of the angle plus `ahead` right angles.
template <int ahead, class V>
HWY_INLINE V sine_of(const Turn<V>& turn) {
  const auto quarters = turn.quarters + hn::Set(tag<Word<V>>, ahead);
  const V size = hn::IfThenElse(is_odd<V>(quarters), rounded(turn.cosine), rounded(turn.sine));
  return hn::Xor(size, sign_of(from_bits<V>(hn::ShiftLeft<(8 * sizeof(Real<V>)) - 2>(quarters))));
}

template <class V>
HWY_INLINE V sin(V x) {
  return hn::Xor(sine_of<0>(split_turn(hn::Abs(x))), sign_of(x));
}

template <class V>
HWY_INLINE V cos(V x) {
  return sine_of<1>(split_turn(hn::Abs(x)));
}

template <class V>
HWY_INLINE V tan(V x) {
  const Turn<V> turn = split_turn(hn::Abs(x));
  const auto is_swapped = is_odd<V>(turn.quarters);
  const auto pick = [&](Wide<V> plain, Wide<V> swapped) HWY_ATTR {
    return Wide<V>{hn::IfThenElse(is_swapped, swapped.high, plain.high),
                   hn::IfThenElse(is_swapped, swapped.low, plain.low)};
  };
  const V ratio = rounded(wide_quotient(normalised(pick(turn.sine, turn.cosine)),
                                        normalised(pick(turn.cosine, turn.sine))));
  return hn::Xor(hn::IfThenElse(is_swapped, hn::Neg(ratio), ratio), sign_of(x));
}

/// count * pi / 4 + factor * x, for a count up to 4 and a factor of 1 or 2, or minus that.
template <class V>
HWY_INLINE V add_eighths(V count, V factor, Wide<V> x) {
  // This ends in enough zeros for the count's product to be exact.
  constexpr double eighth = by_width<V>(0x1.921fbp-1, std::numbers::pi / 4);
  const Wide<V> total = wide_multiply_add(factor, x.high, count * all<V>(eighth));
  const V lacking = all<V>(((std::numbers::pi / 4) - eighth) + 3.061616997868383e-17);
  return total.high + hn::MulAdd(factor, x.low, hn::MulAdd(count, lacking, total.low));
}

/// The angle of the point (across, up), which lies in the first quadrant, or of its mirror image.
template <class V, class Mask>
HWY_INLINE V angle_of(V up, V across, Mask is_mirrored) {
  const auto is_steep = up > across;
  const V lesser = hn::IfThenElse(is_steep, across, up);
  const V greater = hn::IfThenElse(is_steep, up, across);
  // Beyond a slope of a half, the point is turned back by pi / 4.
  const auto is_turned = lesser + lesser > greater;
  const Wide<V> t =
      wide_quotient(Wide<V>{lesser - hn::IfThenElseZero(is_turned, greater), all<V>(0)},
                    wide_sum(greater, hn::IfThenElseZero(is_turned, lesser)));
  const V square = t.high * t.high;
  const V tail = hn::MulAdd(square * t.high, polynomial(square, atan_coefficients<V>),
                            hn::NegMulAdd(square, t.low, t.low));
  const V count = hn::IfThenElse(is_turned, all<V>(1), hn::IfThenElseZero(is_steep, all<V>(2)));
  return add_eighths(hn::IfThenElse(is_mirrored, all<V>(4) - count, count),
                     hn::IfThenElse(hn::Xor(is_steep, is_mirrored), all<V>(-1), all<V>(1)),
                     {t.high, tail});
}

template <class V>
HWY_INLINE V atan(V x) {
  return hn::Or(angle_of(hn::Abs(x), all<V>(1), hn::FirstN(tag<Real<V>>, 0)), sign_of(x));
}

template <class V>
HWY_INLINE V atan2(V y, V x) {
  // Outside this range, a reciprocal or a division's rest would lose digits.
  const auto is_plain = [](V size) HWY_ATTR {
    return hn::And(hn::Or(size > all<V>(by_width<V>(0x1p-96, 0x1p-960)), size == all<V>(0)),
                   size < all<V>(Limits<V>::max() / 16));
  };
  const V angle = angle_of(hn::Abs(y), hn::Abs(x), x < all<V>(0));
  return hn::Or(only_where(hn::And(is_plain(hn::Abs(x)), is_plain(hn::Abs(y))), angle), sign_of(y));
}

/// asin(size) up to 0.5, and beyond that acos(size) / 2.
template <class V, class Mask>
HWY_INLINE Wide<V> small_asin(V size, Mask is_far) {
  const V square = hn::IfThenElse(is_far, hn::MulAdd(size, all<V>(-0.5), all<V>(0.5)), size * size);
  const V root = hn::Sqrt(square);
  const V error =
      hn::NegMulAdd(root, root, square) / hn::MulAdd(root, all<V>(2), all<V>(Limits<V>::min()));
  const V t = hn::IfThenElse(is_far, root, size);
  return {t, hn::MulAdd(square * t, polynomial(square, asin_coefficients<V>),
                        hn::IfThenElseZero(is_far, error))};
}

template <class V>
HWY_INLINE V asin(V x) {
  const auto is_far = hn::Abs(x) > all<V>(0.5);
  const V size =
      add_eighths(hn::IfThenElseZero(is_far, all<V>(2)),
                  hn::IfThenElse(is_far, all<V>(-2), all<V>(1)), small_asin(hn::Abs(x), is_far));
  return hn::Or(size, sign_of(x));
}

template <class V>
HWY_INLINE V acos(V x) {
  const auto is_far = hn::Abs(x) > all<V>(0.5);
  const V count = hn::IfThenElse(is_far, hn::IfThenElseZero(x < all<V>(0), all<V>(4)), all<V>(2));
  const V factor = hn::Xor(hn::IfThenElse(is_far, all<V>(2), all<V>(-1)), sign_of(x));
  return add_eighths(count, factor, small_asin(hn::Abs(x), is_far));
}

}  // namespace tenon::cpu::map::HWY_NAMESPACE::math
HWY_AFTER_NAMESPACE();

#endif
#endif
