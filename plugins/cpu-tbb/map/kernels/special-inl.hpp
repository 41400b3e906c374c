// The error functions on vectors, where SLEEF's are slow or fall short.
// Highway includes this once for each instruction set, which the toggling guard allows.
#if defined(TENON_MAP_SPECIAL_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TENON_MAP_SPECIAL_INL
#undef TENON_MAP_SPECIAL_INL
#else
#define TENON_MAP_SPECIAL_INL
#endif

#include "map/kernels/vector_math-inl.hpp"

#ifdef TENON_SLEEF_FLOAT

HWY_BEFORE_NAMESPACE();
namespace tenon::cpu::map::HWY_NAMESPACE {

/// The highest power's coefficient comes first.
template <class... Floats>
HWY_INLINE Vector<float> polynomial(Vector<float> x, float first, Floats... others) {
  auto value = hn::Set(tag<float>, first);
  ((value = hn::MulAdd(value, x, hn::Set(tag<float>, others))), ...);
  return value;
}

/// 2^x, for x in [-126, 0].
HWY_INLINE Vector<float> small_power_of_two(Vector<float> x) {
  // Adding this rounds x to a whole number, which the sum's last bits then hold.
  const auto shifter = hn::Set(tag<float>, 0x1.8p23F);
  const auto shifted = x + shifter;
  const auto power = polynomial(x - (shifted - shifter), 0.0013276495F, 0.009675549F, 0.055507135F,
                                0.2402212F, 0.69314694F, 1.0000001F);
  const auto exponent = hn::ShiftLeft<23>(hn::BitCast(tag<std::int32_t>, shifted));
  return hn::BitCast(tag<float>, hn::BitCast(tag<std::int32_t>, power) + exponent);
}

/// Within 1.5 ULP. The polynomials are minimax fits, weighted by their effect on the result: of
/// erf(x) / x - 1 in x^2 up to 1, and of log2(erfc(x)) in x - 1 up to 4, where erf rounds to 1.
HWY_INLINE Vector<float> error_function(Vector<float> x) {
  const auto one = hn::Set(tag<float>, 1);
  const auto excess = polynomial(x * x, 7.85379e-5F, -0.00080101745F, 0.005188326F, -0.026853811F,
                                 0.112835854F, -0.37612626F, 0.12837917F);
  const auto size = hn::Abs(x);
  const auto logarithm =
      polynomial(hn::Min(size, hn::Set(tag<float>, 4)) - one, -0.001659739F, 0.013021878F,
                 -0.059187993F, -1.2165194F, -3.8072124F, -2.6684167F);
  const auto beyond_one = hn::CopySignToAbs(one - small_power_of_two(logarithm), x);
  return hn::IfThenElse(size >= one, beyond_one, hn::MulAdd(x, excess, x));
}

#ifndef TENON_WITHOUT_SLEEF
/// NaN where the result is nearly or just denormal, since SLEEF loses digits there.
template <class T>
HWY_INLINE Vector<T> complementary_error_function(Vector<T> x) {
  constexpr bool is_double = std::is_same_v<T, double>;
  const auto is_tiny = hn::And(x > hn::Set(tag<T>, is_double ? 25.75 : 8.5),
                               x < hn::Set(tag<T>, is_double ? 27.5 : 10.5));
  return hn::IfThenElse(is_tiny, hn::NaN(tag<T>), sleef::erfc(x));
}
#endif

}  // namespace tenon::cpu::map::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
#endif
