// Elementary functions of complex numbers. They leave out some arguments as the real ones do.
// Highway includes this once for each instruction set, which the toggling guard allows.
#if defined(TENON_MAP_MATH_COMPLEX_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TENON_MAP_MATH_COMPLEX_INL
#undef TENON_MAP_MATH_COMPLEX_INL
#else
#define TENON_MAP_MATH_COMPLEX_INL
#endif

#include "map/kernels/math/circular-inl.hpp"
#include "map/kernels/math/logarithm-inl.hpp"

#ifdef TENON_OWN_MATH

HWY_BEFORE_NAMESPACE();
namespace tenon::cpu::map::HWY_NAMESPACE::math {

template <class V>
HWY_INLINE Parts<V> on_unit_circle(V angle) {
  const Turn<V> turn = split_turn(hn::Abs(angle));
  return {sine_of<1>(turn), hn::Xor(sine_of<0>(turn), sign_of(angle))};
}

template <class V>
HWY_INLINE Parts<V> complex_exp(Parts<V> z) {
  const V radius = exp(z.real);
  const Parts<V> direction = on_unit_circle(z.imag);
  return {radius * direction.real, radius * direction.imag};
}

template <class V>
HWY_INLINE Parts<V> complex_exp2(Parts<V> z) {
  const V factor = all<V>(std::numbers::ln2);
  return complex_exp(Parts<V>{z.real * factor, z.imag * factor});
}

/// cos(y) - 1 is -2 sin(y / 2)^2, which does not cancel.
template <class V>
HWY_INLINE Parts<V> complex_expm1(Parts<V> z) {
  const Parts<V> direction = on_unit_circle(z.imag);
  const V half_sine = sin(z.imag * all<V>(0.5));
  return {hn::MulSub(expm1(z.real), direction.real, (half_sine + half_sine) * half_sine),
          exp(z.real) * direction.imag};
}

/// `low`, if given, is a low part of the real one. The squares keep their rounding errors, since
/// they cancel against 1 near the unit circle.
template <class V, class... Low>
HWY_INLINE Parts<V> wide_log(Parts<V> z, Low... low) {
  const Wide<V> first = wide_product(z.real, z.real);
  const Wide<V> second = wide_product(z.imag, z.imag);
  const Wide<V> norm = wide_sum(hn::Max(first.high, second.high), hn::Min(first.high, second.high));
  const V error = ((norm.low + (first.low + second.low)) + ... + (low * (z.real + z.real + low)));
  const Binade<V> parts = split_binade(norm.high);
  const Wide<V> fraction = wide_sum(parts.fraction, error * parts.inverse_scale);
  const V value =
      rounded(add_units(parts.count, log_of_two<V>(), small_log1p(fraction.high, fraction.low)));
  const auto is_covered = hn::And(norm.high > all<V>(Limits<V>::min() / Limits<V>::epsilon()),
                                  norm.high < all<V>(Limits<V>::max() / 4));
  return {only_where(is_covered, value * all<V>(0.5)), atan2(z.imag, z.real)};
}

template <class V>
HWY_INLINE Parts<V> complex_log(Parts<V> z) {
  return wide_log(z);
}

template <class V>
HWY_INLINE Parts<V> complex_log1p(Parts<V> z) {
  const V moved = z.real + all<V>(1);
  return wide_log(Parts<V>{moved, z.imag}, z.real - (moved - all<V>(1)));
}

}  // namespace tenon::cpu::map::HWY_NAMESPACE::math
HWY_AFTER_NAMESPACE();

#endif
#endif
