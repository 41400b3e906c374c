// Copies contiguous columns into contiguous rows, in whole vectors. Compiled once per target.
#if defined(TENON_LINALG_TRANSPOSE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TENON_LINALG_TRANSPOSE_INL
#undef TENON_LINALG_TRANSPOSE_INL
#else
#define TENON_LINALG_TRANSPOSE_INL
#endif

#include "linalg/number-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenon::cpu::linalg::HWY_NAMESPACE {

#if HWY_TARGET == HWY_SCALAR

template <class T>
int64_t transpose_columns(Matrix<const T> /*from*/, Matrix<T> /*to*/) {
  return 0;
}

#else

/// A vector of 16-byte blocks that lie `stride` elements apart.
template <class D, class T>
HWY_INLINE hn::Vec<D> load_blocks(const T* first, int64_t stride) {
  constexpr int64_t blocks = lane_count<D> * sizeof(Part<T>) / 16;
  if constexpr (blocks == 1) {
    return hn::LoadU(D{}, reinterpret_cast<const Part<T>*>(first));
  } else {
    return hn::Combine(D{}, load_blocks<hn::Half<D> >(first + (blocks / 2 * stride), stride),
                       load_blocks<hn::Half<D> >(first, stride));
  }
}

/// Transposes the square in each block of as many vectors as a block has elements.
template <class D, int side>
HWY_INLINE void transpose_blocks(hn::Vec<D>* x) {
  using Pairs = hn::Repartition<std::conditional_t<side == 2, double, hn::TFromD<D> >, D>;
#pragma GCC unroll 2
  for (int round = 1; round < side; round *= 2) {
    hn::Vec<Pairs> old[side];
#pragma GCC unroll 4
    for (int index = 0; index < side; ++index) {
      old[index] = hn::BitCast(Pairs{}, x[index]);
    }
#pragma GCC unroll 2
    for (int index = 0; index < side / 2; ++index) {
      const auto other = old[index + (side / 2)];
      x[2 * index] = hn::BitCast(D{}, hn::InterleaveLower(Pairs{}, old[index], other));
      x[(2 * index) + 1] = hn::BitCast(D{}, hn::InterleaveUpper(Pairs{}, old[index], other));
    }
  }
}

/// Returns how many columns it has copied, which is as many as fill vectors.
template <class T>
int64_t transpose_columns(Matrix<const T> from, Matrix<T> to) {
  using D = hn::ScalableTag<Part<T> >;
  constexpr int side = 16 / sizeof(T);
  constexpr int64_t width = lane_count<D> * sizeof(Part<T>) / sizeof(T);
  int64_t column = 0;
  for (; column + width <= from.columns && from.rows >= side; column += width) {
    for (int64_t next = 0; next < from.rows; next += side) {
      const int64_t row = std::min(next, from.rows - side);
      const T* source = from.data + (column * from.column_stride) + row;
      hn::Vec<D> x[side];
#pragma GCC unroll 4
      for (int index = 0; index < side; ++index) {
        x[index] = load_blocks<D>(source + (index * from.column_stride), side * from.column_stride);
      }
      transpose_blocks<D, side>(x);
#pragma GCC unroll 4
      for (int index = 0; index < side; ++index) {
        hn::StoreU(x[index], D{}, reinterpret_cast<Part<T>*>(&to(row + index, 0) + column));
      }
    }
  }
  return column;
}

#endif

}  // namespace tenon::cpu::linalg::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
