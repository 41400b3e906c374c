// Vectors of real or complex numbers. Compiled once per target.
#if defined(TENON_LINALG_NUMBER_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TENON_LINALG_NUMBER_INL
#undef TENON_LINALG_NUMBER_INL
#else
#define TENON_LINALG_NUMBER_INL
#endif

#include <hwy/highway.h>

#include "linalg/matrix.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenon::cpu::linalg::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class D>
inline constexpr int64_t lane_count = hn::MaxLanes(D{});

inline constexpr bool has_32_registers = HWY_TARGET == HWY_AVX3 || HWY_ARCH_ARM_A64;

/// One number in each lane. The parts lie apart, so that arithmetic needs no shuffle. A real
/// number's `imag` is never read, and so costs nothing.
template <class D, bool complex>
struct Number {
  hn::Vec<D> real;
  hn::Vec<D> imag;
};

template <class T, class D>
using NumberOf = Number<D, is_complex_v<T>>;

template <class T, class D>
HWY_INLINE NumberOf<T, D> zero(D d) {
  return {hn::Zero(d), hn::Zero(d)};
}

template <class T, class D>
HWY_INLINE NumberOf<T, D> broadcast(D d, const T* source) {
  return {hn::Set(d, std::real(*source)), hn::Set(d, std::imag(*source))};
}

template <class T, class D>
HWY_INLINE NumberOf<T, D> load(D d, const T* source) {
  NumberOf<T, D> x = zero<T>(d);
  if constexpr (is_complex_v<T>) {
    hn::LoadInterleaved2(d, reinterpret_cast<const Part<T>*>(source), x.real, x.imag);
  } else {
    x.real = hn::LoadU(d, source);
  }
  return x;
}

template <class T, class D>
HWY_INLINE void store(D d, const NumberOf<T, D>& x, T* target) {
  if constexpr (is_complex_v<T>) {
    hn::StoreInterleaved2(x.real, x.imag, d, reinterpret_cast<Part<T>*>(target));
  } else {
    hn::StoreU(x.real, d, target);
  }
}

/// sum += x y
template <class D, bool x_complex, bool y_complex>
HWY_INLINE void add_product(Number<D, x_complex || y_complex>& sum, const Number<D, x_complex>& x,
                            const Number<D, y_complex>& y) {
  sum.real = hn::MulAdd(x.real, y.real, sum.real);
  if constexpr (x_complex) {
    sum.imag = hn::MulAdd(x.imag, y.real, sum.imag);
  }
  if constexpr (y_complex) {
    sum.imag = hn::MulAdd(x.real, y.imag, sum.imag);
  }
  if constexpr (x_complex && y_complex) {
    sum.real = hn::NegMulAdd(x.imag, y.imag, sum.real);
  }
}

/// Complex products without a shuffle in the loop: `sum` has gathered x y, for a y that was loaded
/// as alternating real and imaginary parts. Returns real + i `turn` imag, in that same form.
template <class D>
HWY_INLINE hn::Vec<D> joined(const Number<D, true>& sum, hn::TFromD<D> turn = 1) {
  const auto signs = hn::OddEven(hn::Set(D{}, turn), hn::Set(D{}, -turn));
  return hn::MulAdd(hn::Reverse2(D{}, sum.imag), signs, sum.real);
}

template <class D, bool complex>
HWY_INLINE Number<D, complex> plus(const Number<D, complex>& x, const Number<D, complex>& y) {
  return {hn::Add(x.real, y.real), hn::Add(x.imag, y.imag)};
}

/// With zeros in the first `count` lanes.
template <class D, bool complex>
HWY_INLINE Number<D, complex> without_first(int64_t count, const Number<D, complex>& x) {
  const auto mask = hn::FirstN(D{}, count);
  return {hn::IfThenZeroElse(mask, x.real), hn::IfThenZeroElse(mask, x.imag)};
}

}  // namespace tenon::cpu::linalg::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
