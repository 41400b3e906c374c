// Sums, products, rounding and elementary functions of float32 and float64, for each instruction
// set.

// GCC then interleaves the work on several vectors, whose chains outgrow the CPU's own window.
#if __GNUC__ >= 12 && !defined(__clang__) && defined(__OPTIMIZE__)
#pragma GCC optimize("schedule-insns")
#endif

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "map/kernels/vector_functions.cpp"
#include <hwy/foreach_target.h>

#include "map/kernels/loops-inl.hpp"
#include "map/kernels/math/kernels-inl.hpp"
#include "map/kernels/special-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenon::cpu::map::HWY_NAMESPACE {

#ifndef TENON_SLEEF_FLOAT

void add_functions(Kernels& /*kernels*/) {}

#else

template <class T, Vector<T> (*function)(Vector<T>)>
void unary(void* result, const Operand* operands, std::int64_t count) {
  const Operand source = operands[0];
  for (std::int64_t i = 0; i < count; i += lanes<T>) {
    hn::StoreU(function(hn::LoadU(tag<T>, source.at<T>(i))), tag<T>, static_cast<T*>(result) + i);
  }
}

template <class T, Vector<T> (*function)(Vector<T>, Vector<T>), class Formula>
void binary(void* result, const Operand* operands, std::int64_t count) {
  const Operand first = operands[0];
  const Operand second = operands[1];
  for (std::int64_t i = 0; i < count; i += lanes<T>) {
    const T* x = first.at<T>(i);
    const T* y = second.at<T>(i);
    const auto value = function(hn::LoadU(tag<T>, x), hn::LoadU(tag<T>, y));
    store_checked<Formula>(static_cast<T*>(result) + i, value, x, y);
  }
}

template <class T>
HWY_INLINE Vector<T> product(Vector<T> x, Vector<T> y) {
  return x * y;
}

#ifndef TENON_WITHOUT_SLEEF
/// The formula has the last word on results that are not finite.
template <class T, Vector<T> (*function)(Vector<T>), class Formula>
void checked_unary(void* result, const Operand* operands, std::int64_t count) {
  const Operand source = operands[0];
  for (std::int64_t i = 0; i < count; i += lanes<T>) {
    const T* x = source.at<T>(i);
    store_checked<Formula>(static_cast<T*>(result) + i, function(hn::LoadU(tag<T>, x)), x);
  }
}

/// With a fused multiply-add, the square's rounding error is made good.
template <class T>
HWY_INLINE Vector<T> cube(Vector<T> x) {
  const auto square = x * x;
  const auto plain = square * x;
  return hn::IfThenElse(hn::IsFinite(plain), hn::MulAdd(square, x, hn::MulSub(x, x, square) * x),
                        plain);
}

/// Each lane chooses for itself, so an exponent gives the same bits as a scalar and as an array.
template <class T>
HWY_INLINE Vector<T> power(Vector<T> x, Vector<T> y) {
  const auto is_square = y == hn::Set(tag<T>, 2);
  if (hn::AllTrue(tag<T>, is_square)) {
    return x * x;
  }
  const auto is_reciprocal = y == hn::Set(tag<T>, -1);
  if (hn::AllTrue(tag<T>, is_reciprocal)) {
    return hn::Set(tag<T>, 1) / x;
  }
  const auto is_cube =
      y == hn::Set(tag<T>, HWY_NATIVE_FMA ? 3 : std::numeric_limits<T>::quiet_NaN());
  if (hn::AllTrue(tag<T>, is_cube)) {
    return cube<T>(x);
  }
  const auto is_root = y == hn::Set(tag<T>, 0.5);
  const auto root = hn::Abs(hn::IfThenElse(hn::IsInf(x), x, hn::Sqrt(x)));
  if (hn::AllTrue(tag<T>, is_root)) {
    return root;
  }
  const auto general = hn::IfThenElse(is_cube, cube<T>(x), sleef::pow(x, y));
  const auto other = hn::IfThenElse(is_reciprocal, hn::Set(tag<T>, 1) / x, general);
  return hn::IfThenElse(is_square, x * x, hn::IfThenElse(is_root, root, other));
}

/// SLEEF may overflow early, but its NaNs are right.
template <class T>
void library_power(void* result, const Operand* operands, std::int64_t count) {
  const Operand first = operands[0];
  const Operand second = operands[1];
  for (std::int64_t i = 0; i < count; i += lanes<T>) {
    const T* x = first.at<T>(i);
    const T* y = second.at<T>(i);
    T* out = static_cast<T*>(result) + i;
    const auto value = power<T>(hn::LoadU(tag<T>, x), hn::LoadU(tag<T>, y));
    if (HWY_LIKELY(hn::AllFalse(tag<T>, hn::IsInf(value)))) {
      hn::StoreU(value, tag<T>, out);
    } else {
      store_checked<decltype(formula::pow)>(out, value, x, y);
    }
  }
}

template <class T>
HWY_INLINE Vector<T> log_add_exp(Vector<T> x, Vector<T> y) {
  return hn::Max(x, y) + sleef::log1p(sleef::exp(hn::Neg(hn::Abs(x - y))));
}
#endif

#if HWY_NATIVE_FMA
/// The quotient rounded down, or what it leaves. NaN where the quotient is too large to be exact.
template <class T, bool wants_remainder>
HWY_INLINE Vector<T> divide_down(Vector<T> x, Vector<T> y) {
  constexpr T exact_below = 1 / (8 * std::numeric_limits<T>::epsilon());
  const auto zero = hn::Zero(tag<T>);
  const auto estimate = hn::Floor(x / y);
  // The division may have rounded up to a whole number, which leaves a rest of the wrong sign.
  const auto too_high =
      hn::Xor(hn::NegMulAdd(estimate, y, x), hn::And(y, hn::SignBit(tag<T>))) < zero;
  const auto quotient = hn::IfThenElse(too_high, estimate - hn::Set(tag<T>, 1), estimate);
  const auto result = wants_remainder ? hn::CopySign(hn::NegMulAdd(quotient, y, x), y) : quotient;
  const auto exact = hn::And(hn::Abs(estimate) < hn::Set(tag<T>, exact_below), hn::IsFinite(y));
  return hn::IfThenElse(exact, result, hn::NaN(tag<T>));
}
#endif

// Highway's own functions differ in their template parameters from one target to the next.
#define TENON_WRAP(name, function)         \
  template <class T>                       \
  HWY_INLINE Vector<T> name(Vector<T> x) { \
    return hn::function(x);                \
  }
TENON_WRAP(square_root, Sqrt)
TENON_WRAP(round_down, Floor)
TENON_WRAP(round_up, Ceil)
TENON_WRAP(round_to_zero, Trunc)
TENON_WRAP(round_to_even, Round)
#undef TENON_WRAP

// NOLINTBEGIN(bugprone-macro-parentheses): these name functions
#ifdef TENON_WITHOUT_SLEEF
#define TENON_LIBRARY(name) (by_elements<decltype(formula::name), T>)
#define TENON_CHECKED(name) TENON_LIBRARY(name)
#else
#define TENON_LIBRARY(name) (unary<T, sleef::name>)
#define TENON_CHECKED(name) (checked_unary<T, sleef::name, decltype(formula::name)>)
#endif
#undef TENON_ELEMENTARY
#ifdef TENON_OWN_MATH
using math::unbounded;
#define TENON_ELEMENTARY(name, library, least) math::unary_kernel<T, math::name, library, least>
#else
#define TENON_ELEMENTARY(name, library, least) library
#endif
// NOLINTEND(bugprone-macro-parentheses)

template <class T>
void add_functions_of(Kernels& kernels) {
  const auto add = [&](tenon_op op, Kernel kernel, Cost cost = costly) {
    kernels.set(op, dtype_of<T>, kernel, cost);
  };
  add(TENON_OP_ADD, by_vectors<T, sum<Vector<T> > >, cheap);
  add(TENON_OP_MULTIPLY, by_vectors<T, product<T> >, cheap);
  add(TENON_OP_SQRT, unary<T, square_root<T> >, moderate);
  add(TENON_OP_FLOOR, unary<T, round_down<T> >, cheap);
  add(TENON_OP_CEIL, unary<T, round_up<T> >, cheap);
  add(TENON_OP_TRUNC, unary<T, round_to_zero<T> >, cheap);
  add(TENON_OP_ROUND, unary<T, round_to_even<T> >, cheap);

  add(TENON_OP_CBRT, TENON_ELEMENTARY(cbrt, TENON_LIBRARY(cbrt), unbounded));
  add(TENON_OP_LOG, TENON_ELEMENTARY(log, TENON_LIBRARY(log), 0));
  add(TENON_OP_LOG2, TENON_ELEMENTARY(log2, TENON_LIBRARY(log2), 0));
  add(TENON_OP_LOG10, TENON_ELEMENTARY(log10, TENON_LIBRARY(log10), 0));
  add(TENON_OP_SIN, TENON_ELEMENTARY(sin, TENON_LIBRARY(sin), unbounded));
  add(TENON_OP_COS, TENON_ELEMENTARY(cos, TENON_LIBRARY(cos), unbounded));
  add(TENON_OP_TAN, TENON_ELEMENTARY(tan, TENON_LIBRARY(tan), unbounded));
  add(TENON_OP_ASIN, TENON_ELEMENTARY(asin, TENON_LIBRARY(asin), -1));
  add(TENON_OP_ACOS, TENON_ELEMENTARY(acos, TENON_LIBRARY(acos), -1));
  add(TENON_OP_ATAN, TENON_ELEMENTARY(atan, TENON_LIBRARY(atan), unbounded));
  add(TENON_OP_TANH, TENON_ELEMENTARY(tanh, TENON_LIBRARY(tanh), unbounded));
  add(TENON_OP_ATANH, TENON_ELEMENTARY(atanh, TENON_LIBRARY(atanh), -1));

  // SLEEF gives up on these, with an infinity, before the true result overflows.
  add(TENON_OP_EXP, TENON_ELEMENTARY(exp, TENON_CHECKED(exp), unbounded));
  add(TENON_OP_EXP2, TENON_ELEMENTARY(exp2, TENON_CHECKED(exp2), unbounded));
  add(TENON_OP_EXPM1, TENON_ELEMENTARY(expm1, TENON_CHECKED(expm1), unbounded));
  add(TENON_OP_LOG1P, TENON_ELEMENTARY(log1p, TENON_CHECKED(log1p), -1));
  add(TENON_OP_SINH, TENON_ELEMENTARY(sinh, TENON_CHECKED(sinh), unbounded));
  add(TENON_OP_COSH, TENON_ELEMENTARY(cosh, TENON_CHECKED(cosh), unbounded));
  add(TENON_OP_ASINH, TENON_ELEMENTARY(asinh, TENON_CHECKED(asinh), unbounded));
  add(TENON_OP_ACOSH, TENON_ELEMENTARY(acosh, TENON_CHECKED(acosh), 1));

#ifdef TENON_WITHOUT_SLEEF
  constexpr Kernel slow_power = by_elements<decltype(formula::pow), T>;
  constexpr Kernel slow_atan2 = by_elements<decltype(formula::atan2), T>;
#else
  constexpr Kernel slow_power = library_power<T>;
  constexpr Kernel slow_atan2 = binary<T, sleef::atan2, decltype(formula::atan2)>;
  add(TENON_OP_ERFC, checked_unary<T, complementary_error_function<T>, decltype(formula::erfc)>);
  add(TENON_OP_LGAMMA, TENON_CHECKED(lgamma));
  add(TENON_OP_LOGADDEXP, binary<T, log_add_exp<T>, decltype(formula::logaddexp)>);
#endif
#ifdef TENON_OWN_MATH
  add(TENON_OP_POW, math::power_kernel<T, slow_power>);
  add(TENON_OP_ATAN2, math::atan2_kernel<T, slow_atan2>);
#else
  add(TENON_OP_POW, slow_power);
  add(TENON_OP_ATAN2, slow_atan2);
#endif
  if constexpr (std::is_same_v<T, double>) {
    add(TENON_OP_ERF, TENON_ELEMENTARY(erf, TENON_LIBRARY(erf), unbounded));
  }
  add(TENON_OP_HYPOT, binary<T, plain_hypot<Vector<T> >, decltype(formula::hypot)>, moderate);
#if HWY_NATIVE_FMA
  add(TENON_OP_FLOOR_DIVIDE, binary<T, divide_down<T, false>, decltype(formula::floor_divide)>,
      moderate);
  add(TENON_OP_REMAINDER, binary<T, divide_down<T, true>, decltype(formula::remainder)>, moderate);
#endif
}

void add_functions(Kernels& kernels) {
  add_functions_of<float>(kernels);
  add_functions_of<double>(kernels);
  kernels.set(TENON_OP_ERF, float32, unary<float, error_function>, costly);
}

#endif

}  // namespace tenon::cpu::map::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::cpu::map {

HWY_EXPORT(add_functions);

void add_vector_functions(Kernels& kernels, const Isa& isa) {
  TENON_FOR_ISA(add_functions, isa)(kernels);
}

}  // namespace tenon::cpu::map
#endif
