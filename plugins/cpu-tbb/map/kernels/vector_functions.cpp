// Sums, products, rounding and elementary functions of float32 and float64, for each instruction
// set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "map/kernels/vector_functions.cpp"
#include <hwy/foreach_target.h>

#include "map/kernels/special-inl.hpp"
#include "map/kernels/vector_math-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenon::cpu::map::HWY_NAMESPACE {

#ifndef TENON_SLEEF_FLOAT

void add_functions(Kernels& /*kernels*/) {}

#else

/// With a `Formula`, that has the last word on results that are not finite.
template <class T, Vector<T> (*function)(Vector<T>), class Formula = void>
void unary(void* result, const Operand* operands, std::int64_t count) {
  const Operand source = operands[0];
  for (std::int64_t i = 0; i < count; i += lanes<T>) {
    const T* x = source.at<T>(i);
    T* out = static_cast<T*>(result) + i;
    if constexpr (std::is_void_v<Formula>) {
      hn::StoreU(function(hn::LoadU(tag<T>, x)), tag<T>, out);
    } else {
      store_checked<Formula>(out, function(hn::LoadU(tag<T>, x)), x);
    }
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
/// Squares and roots are common, and far cheaper than a power. Each lane chooses for itself, so an
/// exponent gives the same bits as a scalar and as an array.
template <class T>
HWY_INLINE Vector<T> power(Vector<T> x, Vector<T> y) {
  const auto is_square = y == hn::Set(tag<T>, 2);
  if (hn::AllTrue(tag<T>, is_square)) {
    return x * x;
  }
  const auto is_root = y == hn::Set(tag<T>, 0.5);
  const auto root = hn::Abs(hn::Sqrt(x));
  if (hn::AllTrue(tag<T>, is_root)) {
    return root;
  }
  return hn::IfThenElse(is_square, x * x, hn::IfThenElse(is_root, root, sleef::pow(x, y)));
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

#ifndef TENON_WITHOUT_SLEEF
  add(TENON_OP_LOG, unary<T, sleef::log>);
  add(TENON_OP_LOG2, unary<T, sleef::log2>);
  add(TENON_OP_LOG10, unary<T, sleef::log10>);
  add(TENON_OP_SIN, unary<T, sleef::sin>);
  add(TENON_OP_COS, unary<T, sleef::cos>);
  add(TENON_OP_TAN, unary<T, sleef::tan>);
  add(TENON_OP_ASIN, unary<T, sleef::asin>);
  add(TENON_OP_ACOS, unary<T, sleef::acos>);
  add(TENON_OP_ATAN, unary<T, sleef::atan>);
  add(TENON_OP_TANH, unary<T, sleef::tanh>);
  add(TENON_OP_ATANH, unary<T, sleef::atanh>);
  if constexpr (std::is_same_v<T, double>) {
    add(TENON_OP_ERF, unary<T, sleef::erf>);
  }
  add(TENON_OP_ERFC, unary<T, complementary_error_function<T>, decltype(formula::erfc)>);

  // SLEEF gives up on these, with an infinity, before the true result overflows.
  add(TENON_OP_EXP, unary<T, sleef::exp, decltype(formula::exp)>);
  add(TENON_OP_EXPM1, unary<T, sleef::expm1, decltype(formula::expm1)>);
  add(TENON_OP_LOG1P, unary<T, sleef::log1p, decltype(formula::log1p)>);
  add(TENON_OP_SINH, unary<T, sleef::sinh, decltype(formula::sinh)>);
  add(TENON_OP_COSH, unary<T, sleef::cosh, decltype(formula::cosh)>);
  add(TENON_OP_ASINH, unary<T, sleef::asinh, decltype(formula::asinh)>);
  add(TENON_OP_ACOSH, unary<T, sleef::acosh, decltype(formula::acosh)>);
  add(TENON_OP_LGAMMA, unary<T, sleef::lgamma, decltype(formula::lgamma)>);

  add(TENON_OP_POW, binary<T, power<T>, decltype(formula::pow)>);
  add(TENON_OP_ATAN2, binary<T, sleef::atan2, decltype(formula::atan2)>);
  add(TENON_OP_LOGADDEXP, binary<T, log_add_exp<T>, decltype(formula::logaddexp)>);
#endif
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
