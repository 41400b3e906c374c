#include "linalg/hermitian.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "linalg/hermitian.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "linalg/number-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenon::cpu::linalg::HWY_NAMESPACE {
namespace {

/// A few neighbouring columns, which pass over x and y together.
template <class T>
class ColumnGroup {
 public:
  static void run(const void* a, int64_t n, int64_t stride, int64_t first, int64_t last,
                  const void* x, void* y) {
    for (int64_t column = first; column < last; column += count) {
      ColumnGroup group({static_cast<const T*>(a), n, n, 1, stride}, column,
                        static_cast<const T*>(x), static_cast<T*>(y));
      for (int64_t row = column; row < n; row += lanes) {
        if (HWY_LIKELY(row >= column + count && row + lanes <= n)) {
          group.template add_rows<false>(row, row);
        } else {
          group.template add_rows<true>(std::min(row, n - lanes), row);
        }
      }
      group.finish(std::min<int64_t>(count, n - column));
    }
  }

 private:
  using D = hn::ScalableTag<Part<T>>;
  using Value = NumberOf<T, D>;
  static constexpr int64_t lanes = lane_count<D>;
  static constexpr int count = is_complex_v<T> && !has_32_registers ? 2 : 4;

  /// A column past the last repeats it, and has no rows below the diagonal.
  HWY_INLINE ColumnGroup(Matrix<const T> a, int64_t first, const T* x, T* y)
      : first_(first), x_(x), y_(y) {
#pragma GCC unroll 4
    for (int index = 0; index < count; ++index) {
      const int64_t column = std::min(first + index, a.columns - 1);
      columns_[index] = &a(0, column);
      factors_[index] = broadcast(D{}, x + column);
      sums_[index] = zero<T>(D{});
    }
  }

  /// A vector of rows from `start`. If `masked`, only those from `row` on and below the diagonal.
  template <bool masked>
  HWY_INLINE void add_rows(int64_t start, int64_t row) {
    const Value x = load(D{}, x_ + start);
    const Value conjugate_x{x.real, hn::Neg(x.imag)};
    Value y = load(D{}, y_ + start);
#pragma GCC unroll 4
    for (int index = 0; index < count; ++index) {
      Value a = load(D{}, columns_[index] + start);
      if constexpr (masked) {
        a = without_first(std::min(std::max(row, first_ + index + 1) - start, lanes), a);
      }
      add_product(y, a, factors_[index]);
      add_product(sums_[index], a, conjugate_x);
    }
    store(D{}, y, y_ + start);
  }

  HWY_INLINE void finish(int64_t columns) const {
#pragma GCC unroll 4
    for (int index = 0; index < count; ++index) {
      const int64_t column = first_ + index;
      if (index < columns) {
        T sum = hn::GetLane(hn::SumOfLanes(D{}, sums_[index].real));
        if constexpr (is_complex_v<T>) {
          sum.imag(-hn::GetLane(hn::SumOfLanes(D{}, sums_[index].imag)));
        }
        y_[column] += sum + (std::real(columns_[index][column]) * x_[column]);
      }
    }
  }

  Value factors_[count];
  Value sums_[count];  ///< The conjugates of the columns' products with x as rows.
  const T* columns_[count];
  int64_t first_;
  const T* x_;
  T* y_;
};

HermitianKernel find_kernel(DType dtype) {
  return visit_inexact(dtype, []<class T>() -> HermitianKernel { return ColumnGroup<T>::run; });
}

}  // namespace
}  // namespace tenon::cpu::linalg::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::cpu::linalg {

HWY_EXPORT(find_kernel);

HermitianKernel hermitian_kernel(const Isa& isa, DType dtype) {
  return TENON_FOR_ISA(find_kernel, isa)(dtype);
}

}  // namespace tenon::cpu::linalg
#endif
