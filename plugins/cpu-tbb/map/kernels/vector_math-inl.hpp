// SLEEF's functions on Highway's vectors, and what the vector kernels share.
// Highway includes this once for each instruction set, which the toggling guard allows.
#if defined(TENON_MAP_VECTOR_MATH_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TENON_MAP_VECTOR_MATH_INL
#undef TENON_MAP_VECTOR_MATH_INL
#else
#define TENON_MAP_VECTOR_MATH_INL
#endif

#include <hwy/highway.h>

#include <array>
#include <cstdint>
#include <limits>

#include "map/kernels/formulas.hpp"
#include "map/kernels/table.hpp"

// These are the most accurate versions whose result in one lane does not depend on the other lanes.
// sleef.h declares them only where a whole file is compiled for their instruction set.
#undef TENON_SLEEF_FLOAT
#undef TENON_SLEEF_DOUBLE
#if HWY_TARGET == HWY_AVX3
#define TENON_SLEEF_FLOAT(name, bound) Sleef_finz_##name##f16_##bound##avx512f
#define TENON_SLEEF_DOUBLE(name, bound) Sleef_finz_##name##d8_##bound##avx512f
#elif HWY_TARGET == HWY_AVX2
#define TENON_SLEEF_FLOAT(name, bound) Sleef_finz_##name##f8_##bound##avx2
#define TENON_SLEEF_DOUBLE(name, bound) Sleef_finz_##name##d4_##bound##avx2
#elif HWY_TARGET == HWY_SSE4
#define TENON_SLEEF_FLOAT(name, bound) Sleef_cinz_##name##f4_##bound##sse4
#define TENON_SLEEF_DOUBLE(name, bound) Sleef_cinz_##name##d2_##bound##sse4
#elif HWY_ARCH_ARM_A64
#define TENON_SLEEF_FLOAT(name, bound) Sleef_finz_##name##f4_##bound##advsimd
#define TENON_SLEEF_DOUBLE(name, bound) Sleef_finz_##name##d2_##bound##advsimd
#endif

#ifdef TENON_SLEEF_FLOAT

HWY_BEFORE_NAMESPACE();
namespace tenon::cpu::map::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
inline constexpr hn::ScalableTag<T> tag;
template <class T>
inline constexpr int lanes = hn::MaxLanes(tag<T>);
template <class T>
using Vector = hn::Vec<hn::ScalableTag<T>>;

static_assert(chunk % lanes<float> == 0);

namespace sleef {

using Floats = decltype(Vector<float>::raw);
using Doubles = decltype(Vector<double>::raw);

// NOLINTBEGIN(bugprone-macro-parentheses,readability-identifier-naming): SLEEF's names
#define TENON_SLEEF_WITHIN(name, bound)                            \
  extern "C" Floats TENON_SLEEF_FLOAT(name, bound)(Floats);        \
  extern "C" Doubles TENON_SLEEF_DOUBLE(name, bound)(Doubles);     \
  HWY_INLINE Vector<float> name(Vector<float> x) {                 \
    return Vector<float>{TENON_SLEEF_FLOAT(name, bound)(x.raw)};   \
  }                                                                \
  HWY_INLINE Vector<double> name(Vector<double> x) {               \
    return Vector<double>{TENON_SLEEF_DOUBLE(name, bound)(x.raw)}; \
  }

#define TENON_SLEEF_UNARY(name) TENON_SLEEF_WITHIN(name, u10)

#define TENON_SLEEF_BINARY(name)                                        \
  extern "C" Floats TENON_SLEEF_FLOAT(name, u10)(Floats, Floats);       \
  extern "C" Doubles TENON_SLEEF_DOUBLE(name, u10)(Doubles, Doubles);   \
  HWY_INLINE Vector<float> name(Vector<float> x, Vector<float> y) {     \
    return Vector<float>{TENON_SLEEF_FLOAT(name, u10)(x.raw, y.raw)};   \
  }                                                                     \
  HWY_INLINE Vector<double> name(Vector<double> x, Vector<double> y) {  \
    return Vector<double>{TENON_SLEEF_DOUBLE(name, u10)(x.raw, y.raw)}; \
  }

TENON_SLEEF_UNARY(exp)
TENON_SLEEF_UNARY(exp2)
TENON_SLEEF_UNARY(expm1)
TENON_SLEEF_UNARY(cbrt)
TENON_SLEEF_UNARY(log)
TENON_SLEEF_UNARY(log1p)
TENON_SLEEF_UNARY(log2)
TENON_SLEEF_UNARY(log10)
TENON_SLEEF_UNARY(sin)
TENON_SLEEF_UNARY(cos)
TENON_SLEEF_UNARY(tan)
TENON_SLEEF_UNARY(asin)
TENON_SLEEF_UNARY(acos)
TENON_SLEEF_UNARY(atan)
TENON_SLEEF_UNARY(sinh)
TENON_SLEEF_UNARY(cosh)
TENON_SLEEF_UNARY(tanh)
TENON_SLEEF_UNARY(asinh)
TENON_SLEEF_UNARY(acosh)
TENON_SLEEF_UNARY(atanh)
TENON_SLEEF_UNARY(erf)
TENON_SLEEF_WITHIN(erfc, u15)
TENON_SLEEF_UNARY(lgamma)
TENON_SLEEF_BINARY(atan2)
TENON_SLEEF_BINARY(pow)
// NOLINTEND(bugprone-macro-parentheses,readability-identifier-naming)

}  // namespace sleef

/// The kernel of a function on vectors of T, for elements of `parts` Ts each.
///
/// Of two NaN operands, a sum or product keeps the one that the compiler put first. So that this is
/// the same one for every element, the loop is not unrolled.
template <class T, Vector<T> (*function)(Vector<T>, Vector<T>), int parts = 1, int arity = 2>
void by_vectors(void* result, const Operand* operands, std::int64_t count) {
  const T* x = operands[0].at<T>(0);
  const T* y = operands[arity - 1].at<T>(0);
  const std::int64_t x_step = lanes<T> & operands[0].mask;
  const std::int64_t y_step = lanes<T> & operands[arity - 1].mask;
  T* const end = static_cast<T*>(result) + (parts * count);
  HWY_UNROLL(1)
  for (T* out = static_cast<T*>(result); out < end; out += lanes<T>) {
    hn::StoreU(function(hn::LoadU(tag<T>, x), hn::LoadU(tag<T>, y)), tag<T>, out);
    x += x_step;
    y += y_step;
  }
}

template <class V>
HWY_INLINE V sum(V x, V y) {
  return x + y;
}

/// A vector of real parts and a vector of imaginary parts.
template <class V>
struct Parts {
  V real;
  V imag;
};

/// Of vectors in which real and imaginary parts alternate. Its operands commute, bit for bit.
template <class V, class T = hn::TFromV<V>>
HWY_INLINE V complex_product(V x, V y) {
  const V signs = hn::OddEven(hn::Zero(tag<T>), hn::SignBit(tag<T>));
  return (x * hn::DupEven(y)) + (hn::Reverse2(tag<T>, x) * hn::Xor(hn::DupOdd(y), signs));
}

/// sqrt(x * x + y * y), or NaN where the squares overflow or lose digits to underflow.
template <class V, class T = hn::TFromV<V>>
HWY_INLINE V plain_hypot(V x, V y) {
  using Limits = std::numeric_limits<T>;
  const V square = hn::MulAdd(x, x, y * y);
  const auto in_range = hn::And(square >= hn::Set(tag<T>, Limits::min() / Limits::epsilon()),
                                square <= hn::Set(tag<T>, Limits::max()));
  const auto is_zero = hn::Or(x, y) == hn::Zero(tag<T>);
  return hn::IfThenElse(hn::Or(in_range, is_zero), hn::Sqrt(square), hn::NaN(tag<T>));
}

/// Stores one vector's worth of results. Those that are not finite may come from beyond the range
/// of the vector code, so the formula works them out again. `out` may be exactly an operand.
template <class Formula, class Out, class... In>
HWY_NOINLINE void store_checked(Out* out, const Out* results, int count, const In*... operands) {
  for (int lane = 0; lane < count; ++lane) {
    out[lane] = formula::isfinite(results[lane]) ? results[lane] : Formula{}(operands[lane]...);
  }
}

/// The same from a vector of reals, and quick when every lane is finite.
template <class Formula, class T, class... In>
HWY_INLINE void store_checked(T* out, Vector<T> result, const In*... operands) {
  if (HWY_LIKELY(hn::AllTrue(tag<T>, hn::IsFinite(result)))) {
    hn::StoreU(result, tag<T>, out);
    return;
  }
  std::array<T, lanes<T>> results;
  hn::StoreU(result, tag<T>, results.data());
  store_checked<Formula>(out, results.data(), lanes<T>, operands...);
}

}  // namespace tenon::cpu::map::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
#endif
