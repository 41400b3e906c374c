// The hot complex kernels, for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "map/kernels/vector_complex.cpp"
#include <hwy/foreach_target.h>

#include "map/kernels/vector_math-inl.hpp"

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

  static HWY_INLINE V product(V x, V y) {
    const V straight = hn::DupEven(x) * y;
    const V crossed = hn::DupOdd(x) * hn::Reverse2(tag<T>, y);
    return straight + hn::Xor(crossed, hn::OddEven(hn::Zero(tag<T>), hn::SignBit(tag<T>)));
  }

  // ---- On a vector of real parts and a vector of imaginary parts ----

  struct Parts {
    V real;
    V imag;
  };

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

  static void magnitude(void* result, const Operand* operands, std::int64_t count) {
    const Operand source = operands[0];
    for (std::int64_t i = 0; i < count; i += lanes<T>) {
      const auto* z = source.at<Complex>(i);
      const auto [real, imag] = load(z);
      store_checked<decltype(formula::abs)>(static_cast<T*>(result) + i, plain_hypot(real, imag),
                                            z);
    }
  }

#ifndef TENON_WITHOUT_SLEEF
  static void exponential(void* result, const Operand* operands, std::int64_t count) {
    const Operand source = operands[0];
    for (std::int64_t i = 0; i < count; i += lanes<T>) {
      const auto* z = source.at<Complex>(i);
      const auto [real, imag] = load(z);
      const V radius = sleef::exp(real);
      store_parts_checked<decltype(formula::exp)>(static_cast<Complex*>(result) + i,
                                                  radius * sleef::cos(imag),
                                                  radius * sleef::sin(imag), z);
    }
  }
#endif

  /// Smith's method, as in the formula.
  static void quotient(void* result, const Operand* operands, std::int64_t count) {
    const Operand first = operands[0];
    const Operand second = operands[1];
    for (std::int64_t i = 0; i < count; i += lanes<T>) {
      const auto* dividend = first.at<Complex>(i);
      const auto* divisor = second.at<Complex>(i);
      const Parts x = load(dividend);
      const Parts y = load(divisor);
      const auto flat = hn::Abs(y.real) >= hn::Abs(y.imag);
      const V larger = hn::IfThenElse(flat, y.real, y.imag);
      const V smaller = hn::IfThenElse(flat, y.imag, y.real);
      const V ratio = smaller / larger;
      const V total = larger + (smaller * ratio);
      const V size = hn::IfThenElse(hn::IsFinite(total), total, hn::NaN(tag<T>));
      const V real = hn::IfThenElse(flat, x.real + (x.imag * ratio), (x.real * ratio) + x.imag);
      const V imag = hn::IfThenElse(flat, x.imag - (x.real * ratio), (x.imag * ratio) - x.real);
      store_parts_checked<decltype(formula::divide)>(static_cast<Complex*>(result) + i, real / size,
                                                     imag / size, dividend, divisor);
    }
  }

  static void add_to(Kernels& kernels) {
    constexpr DType dtype = dtype_of<Complex>;
    kernels.set(TENON_OP_ADD, dtype, by_vectors<T, sum<V>, 2>, cheap);
    kernels.set(TENON_OP_SUBTRACT, dtype, by_vectors<T, difference, 2>, cheap);
    kernels.set(TENON_OP_MULTIPLY, dtype, by_vectors<T, product, 2>, moderate);
    kernels.set(TENON_OP_NEGATIVE, dtype, by_vectors<T, negation, 2, 1>, cheap);
    kernels.set(TENON_OP_CONJ, dtype, by_vectors<T, conjugate, 2, 1>, cheap);
    kernels.set(TENON_OP_DIVIDE, dtype, quotient, costly);
    kernels.set(TENON_OP_ABS, dtype, magnitude, moderate);
#ifndef TENON_WITHOUT_SLEEF
    kernels.set(TENON_OP_EXP, dtype, exponential, very_costly);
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
