// Vectors of real or complex numbers, and a tile of sums in registers. Compiled once per target.
#if defined(TENON_LINALG_NUMBER_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TENON_LINALG_NUMBER_INL
#undef TENON_LINALG_NUMBER_INL
#else
#define TENON_LINALG_NUMBER_INL
#endif

#include <hwy/highway.h>

#include "linalg/gemm.hpp"
#include "linalg/matrix.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenon::cpu::linalg::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class D>
inline constexpr int64_t lane_count = hn::MaxLanes(D{});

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

/// Part of a result with elements of type C: `rows` rows of `vectors` vectors, which start `step`
/// elements apart. They may overlap, and so fit a width that is no multiple of a vector's.
template <class C, class D, int rows, int vectors>
class Tile {
 public:
  HWY_INLINE explicit Tile(int64_t step = lane_count<D>) : step_(step) {
#pragma GCC unroll 32
    for (auto& sum : sums_) {
      sum = zero<C>(D{});
    }
  }

  /// Adds the product of a column of a and a contiguous row of b. If `elementwise`, each element of
  /// that column starts a contiguous row too.
  template <bool elementwise = false, class A, class B>
  HWY_INLINE void add(const A* a, int64_t a_stride, const B* b) {
    NumberOf<B, D> b_row[vectors];
#pragma GCC unroll 8
    for (int vector = 0; vector < vectors; ++vector) {
      b_row[vector] = load(D{}, b + (vector * step_));
    }
#pragma GCC unroll 8
    for (int row = 0; row < rows; ++row) {
      const A* a_row = a + (row * a_stride);
#pragma GCC unroll 8
      for (int vector = 0; vector < vectors; ++vector) {
        const auto factor =
            elementwise ? load(D{}, a_row + (vector * step_)) : broadcast(D{}, a_row);
        add_product(sums_[(row * vectors) + vector], factor, b_row[vector]);
      }
    }
  }

  HWY_INLINE void write(C* c, int64_t c_stride, Update update) {
    if (update != Update::assign) {
      const Number<D, false> sign{hn::Set(D{}, update == Update::add ? 1 : -1), hn::Zero(D{})};
#pragma GCC unroll 32
      for (int index = 0; index < rows * vectors; ++index) {
        auto old = load(D{}, place(c, c_stride, index));
        add_product(old, sign, sums_[index]);
        sums_[index] = old;
      }
    }
#pragma GCC unroll 32
    for (int index = 0; index < rows * vectors; ++index) {
      store(D{}, sums_[index], place(c, c_stride, index));
    }
  }

 private:
  HWY_INLINE C* place(C* c, int64_t c_stride, int index) const {
    return c + (index / vectors * c_stride) + (index % vectors * step_);
  }

  int64_t step_;
  NumberOf<C, D> sums_[rows * vectors];
};

}  // namespace tenon::cpu::linalg::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
