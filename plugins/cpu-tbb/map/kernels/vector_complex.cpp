// The hot complex kernels, for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "map/kernels/vector_complex.cpp"
#include <hwy/foreach_target.h>

#include "map/kernels/math/complex-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenon::cpu::map::HWY_NAMESPACE {

#ifndef TENON_SLEEF_FLOAT

void add_complex(Kernels& /*kernels*/) {}

#else

template <class T>
struct ComplexKernels {
  using Complex = std::complex<T>;
  using V = Vector<T>;

  // ---- On vectors in which real and imaginary parts alternate, as they do in memory ----

  static HWY_INLINE V difference(V x, V y) { return x - y; }
  static HWY_INLINE V negation(V x, V /*unused*/) { return hn::Neg(x); }
  static HWY_INLINE V conjugate(V x, V /*unused*/) { return hn::OddEven(hn::Neg(x), x); }

  // ---- On a vector of real parts and a vector of imaginary parts ----

  using Parts = HWY_NAMESPACE::Parts<V>;

  static HWY_INLINE Parts load(const Complex* source) {
    Parts parts;
    hn::LoadInterleaved2(tag<T>, reinterpret_cast<const T*>(source), parts.real, parts.imag);
    return parts;
  }

  static HWY_INLINE void store(Complex* out, V real, V imag) {
    hn::StoreInterleaved2(real, imag, tag<T>, reinterpret_cast<T*>(out));
  }

  /// Leaves results that are not finite to the formula.
  template <class Formula, class... In>
  static HWY_INLINE void store_parts_checked(Complex* out, V real, V imag, const In*... operands) {
    if (HWY_LIKELY(hn::AllTrue(tag<T>, hn::And(hn::IsFinite(real), hn::IsFinite(imag))))) {
      store(out, real, imag);
      return;
    }
    std::array<Complex, lanes<T> > results;
    store(results.data(), real, imag);
    store_checked<Formula>(out, results.data(), lanes<T>, operands...);
  }

  template <int arity>
  static void from_parts(void* result, const Operand* operands, std::int64_t count) {
    const Operand real = operands[0];
    const Operand imag = operands[arity - 1];
    HWY_UNROLL(2)
    for (std::int64_t i = 0; i < count; i += lanes<T>) {
      store(static_cast<Complex*>(result) + i, hn::LoadU(tag<T>, real.at<T>(i)),
            arity == 2 ? hn::LoadU(tag<T>, imag.at<T>(i)) : hn::Zero(tag<T>));
    }
  }

  template <V Parts::* part>
  static void to_part(void* result, const Operand* operands, std::int64_t count) {
    const Operand source = operands[0];
    for (std::int64_t i = 0; i < count; i += lanes<T>) {
      hn::StoreU(load(source.at<Complex>(i)).*part, tag<T>, static_cast<T*>(result) + i);
    }
  }

  static HWY_INLINE auto has_nan(Parts z) { return hn::Or(hn::IsNaN(z.real), hn::IsNaN(z.imag)); }
  static HWY_INLINE auto is_finite(Parts z) {
    return hn::And(hn::IsFinite(z.real), hn::IsFinite(z.imag));
  }

  static void magnitude(void* result, const Operand* operands, std::int64_t count) {
    const Operand source = operands[0];
    for (std::int64_t i = 0; i < count; i += lanes<T>) {
      const auto* z = source.at<Complex>(i);
      // The square roots fill the queue of instructions, so loads alone would not run ahead.
      for (std::size_t line = 0; line < 2 * sizeof(V); line += 64) {
        __builtin_prefetch(reinterpret_cast<const char*>(z) + 4096 + line);
      }
      const Parts parts = load(z);
      T* out = static_cast<T*>(result) + i;
      const V size = plain_hypot(parts.real, parts.imag);
      if (HWY_LIKELY(hn::AllFalse(tag<T>, hn::IsNaN(size))) ||
          hn::AllTrue(tag<T>, hn::Or(hn::IsFinite(size), hn::AndNot(hn::Or(hn::IsInf(parts.real),
                                                                           hn::IsInf(parts.imag)),
                                                                    has_nan(parts))))) {
        hn::StoreU(size, tag<T>, out);
      } else {
        store_checked<decltype(formula::abs)>(out, size, z);
      }
    }
  }

  template <bool is_maximum>
  static void extreme(void* result, const Operand* operands, std::int64_t count) {
    const Operand first = operands[0];
    const Operand second = operands[1];
    for (std::int64_t i = 0; i < count; i += lanes<T>) {
      const Parts x = load(first.at<Complex>(i));
      const Parts y = load(second.at<Complex>(i));
      const Parts low = is_maximum ? y : x;
      const Parts high = is_maximum ? x : y;
      const auto in_order =
          hn::Or(low.real < high.real, hn::And(low.real == high.real, low.imag <= high.imag));
      const auto keeps_first = hn::Or(has_nan(x), hn::AndNot(has_nan(y), in_order));
      store(static_cast<Complex*>(result) + i, hn::IfThenElse(keeps_first, x.real, y.real),
            hn::IfThenElse(keeps_first, x.imag, y.imag));
    }
  }

  template <Parts (*function)(Parts), class Formula>
  static void unary(void* result, const Operand* operands, std::int64_t count) {
    const Operand source = operands[0];
    for (std::int64_t i = 0; i < count; i += lanes<T>) {
      const auto* z = source.at<Complex>(i);
      const Parts value = function(load(z));
      store_parts_checked<Formula>(static_cast<Complex*>(result) + i, value.real, value.imag, z);
    }
  }

#ifndef TENON_WITHOUT_SLEEF
  static HWY_INLINE Parts exponential(Parts z) {
    const V radius = sleef::exp(z.real);
    return {radius * sleef::cos(z.imag), radius * sleef::sin(z.imag)};
  }
#endif

  static HWY_INLINE Parts direction(Parts z) {
    const V size = plain_hypot(z.real, z.imag);
    return {z.real / size, z.imag / size};
  }

  static HWY_INLINE Parts square_root(Parts z) {
    const V larger =
        hn::Sqrt((plain_hypot(z.real, z.imag) + hn::Abs(z.real)) * hn::Set(tag<T>, 0.5));
    const V smaller = hn::Abs(z.imag) / (larger + larger);
    const auto is_left = z.real < hn::Zero(tag<T>);
    return {hn::IfThenElse(is_left, smaller, larger),
            hn::CopySign(hn::IfThenElse(is_left, larger, smaller), z.imag)};
  }

  /// Smith's method, as in the formula. NaN where that would scale the divisor.
  static HWY_INLINE Parts divide(Parts x, Parts y) {
    const auto flat = hn::Abs(y.real) >= hn::Abs(y.imag);
    const V larger = hn::IfThenElse(flat, y.real, y.imag);
    const V smaller = hn::IfThenElse(flat, y.imag, y.real);
    const V ratio = smaller / larger;
    const V total = larger + (smaller * ratio);
    const V size = hn::IfThenElse(hn::Abs(total) <= hn::Set(tag<T>, complex_formula::half_max<T>),
                                  total, hn::NaN(tag<T>));
    const V real = hn::IfThenElse(flat, x.real + (x.imag * ratio), (x.real * ratio) + x.imag);
    const V imag = hn::IfThenElse(flat, x.imag - (x.real * ratio), (x.imag * ratio) - x.real);
    return {real / size, imag / size};
  }

  static void quotient(void* result, const Operand* operands, std::int64_t count) {
    const Operand first = operands[0];
    const Operand second = operands[1];
    for (std::int64_t i = 0; i < count; i += lanes<T>) {
      const auto* dividend = first.at<Complex>(i);
      const auto* divisor = second.at<Complex>(i);
      auto* out = static_cast<Complex*>(result) + i;
      const Parts y = load(divisor);
      const Parts value = divide(load(dividend), y);
      if (HWY_LIKELY(hn::AllTrue(tag<T>, hn::Or(is_finite(value), has_nan(y))))) {
        store(out, value.real, value.imag);
      } else {
        store_parts_checked<decltype(formula::divide)>(out, value.real, value.imag, dividend,
                                                       divisor);
      }
    }
  }

  static HWY_INLINE Parts multiply(Parts x, Parts y) {
    return {(x.real * y.real) - (x.imag * y.imag), (x.real * y.imag) + (x.imag * y.real)};
  }

  /// The steps of the formula, and so its bits. `n` is not 0.
  static HWY_INLINE Parts whole_power(Parts x, int n) {
    int left = std::abs(n);
    for (; left % 2 == 0; left /= 2) {
      x = multiply(x, x);
    }
    Parts value = x;
    for (left /= 2; left != 0; left /= 2) {
      x = multiply(x, x);
      value = left % 2 != 0 ? multiply(value, x) : value;
    }
    return n > 0 ? value : divide({hn::Set(tag<T>, 1), hn::Zero(tag<T>)}, value);
  }

  /// Square roots, and a small whole exponent that all lanes share. The formula does the rest.
  static void power(void* result, const Operand* operands, std::int64_t count) {
    const Operand first = operands[0];
    const Operand second = operands[1];
    const V zero = hn::Zero(tag<T>);
    for (std::int64_t i = 0; i < count; i += lanes<T>) {
      const auto* base = first.at<Complex>(i);
      const auto* exponent = second.at<Complex>(i);
      const Parts x = load(base);
      const Parts y = load(exponent);
      const T n = exponent->real();
      const auto is_plain = hn::AndNot(hn::And(x.real == zero, x.imag == zero), y.imag == zero);
      const bool is_whole = n != 0 && std::abs(n) < complex_formula::whole_powers_below &&
                            n == std::trunc(n) && hn::AllTrue(tag<T>, y.real == hn::Set(tag<T>, n));
      const Parts value = is_whole ? whole_power(x, static_cast<int>(n)) : square_root(x);
      const auto is_done = hn::And(is_plain, y.real == hn::Set(tag<T>, is_whole ? n : T{0.5}));
      store_parts_checked<decltype(formula::pow)>(
          static_cast<Complex*>(result) + i, hn::IfThenElse(is_done, value.real, hn::NaN(tag<T>)),
          value.imag, base, exponent);
    }
  }

  static void add_to(Kernels& kernels) {
    constexpr DType dtype = dtype_of<Complex>;
    kernels.set(TENON_OP_ADD, dtype, by_vectors<T, sum<V>, 2>, cheap);
    kernels.set(TENON_OP_SUBTRACT, dtype, by_vectors<T, difference, 2>, cheap);
    kernels.set(TENON_OP_MULTIPLY, dtype, by_vectors<T, complex_product<V>, 2>, moderate);
    kernels.set(TENON_OP_NEGATIVE, dtype, by_vectors<T, negation, 2, 1>, cheap);
    kernels.set(TENON_OP_CONJ, dtype, by_vectors<T, conjugate, 2, 1>, cheap);
    kernels.set(TENON_OP_DIVIDE, dtype, quotient, costly);
    kernels.set(TENON_OP_ABS, dtype, magnitude, moderate);
    kernels.set(TENON_OP_MAXIMUM, dtype, extreme<true>, moderate);
    kernels.set(TENON_OP_MINIMUM, dtype, extreme<false>, moderate);
    kernels.set(TENON_OP_SIGN, dtype, unary<direction, decltype(formula::sign)>, costly);
    kernels.set(TENON_OP_SQRT, dtype, unary<square_root, decltype(formula::sqrt)>, costly);
    kernels.set(TENON_OP_POW, dtype, power, very_costly);
#ifdef TENON_OWN_MATH
    kernels.set(TENON_OP_EXP, dtype, unary<math::complex_exp, decltype(formula::exp)>, costly);
    kernels.set(TENON_OP_EXP2, dtype, unary<math::complex_exp2, decltype(formula::exp2)>, costly);
    kernels.set(TENON_OP_EXPM1, dtype, unary<math::complex_expm1, decltype(formula::expm1)>,
                costly);
    kernels.set(TENON_OP_LOG, dtype, unary<math::complex_log, decltype(formula::log)>, costly);
    kernels.set(TENON_OP_LOG1P, dtype, unary<math::complex_log1p, decltype(formula::log1p)>,
                costly);
#elif !defined(TENON_WITHOUT_SLEEF)
    kernels.set(TENON_OP_EXP, dtype, unary<exponential, decltype(formula::exp)>, very_costly);
#endif
    kernels.set(TENON_OP_REAL_PART, dtype, to_part<&Parts::real>, cheap);
    kernels.set(TENON_OP_IMAG_PART, dtype, to_part<&Parts::imag>, cheap);
    kernels.set(TENON_OP_MAKE_COMPLEX, dtype_of<T>, from_parts<2>, cheap);
    kernels.cast(dtype_of<T>, dtype) = {from_parts<1>};
    kernels.cast(dtype, dtype_of<T>) = {to_part<&Parts::real>};
  }
};

void add_complex(Kernels& kernels) {
  ComplexKernels<float>::add_to(kernels);
  ComplexKernels<double>::add_to(kernels);
}

#endif

}  // namespace tenon::cpu::map::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::cpu::map {

HWY_EXPORT(add_complex);

void add_vector_complex(Kernels& kernels, const Isa& isa) {
  TENON_FOR_ISA(add_complex, isa)(kernels);
}

}  // namespace tenon::cpu::map
#endif
