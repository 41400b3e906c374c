#include "linalg/lanes.hpp"

#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "linalg/lanes.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "linalg/number-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenon::cpu::linalg::HWY_NAMESPACE {
namespace {

template <class T>
class Lanes {
 public:
  static LaneKernels kernels() { return {lanes, cholesky, eliminate}; }

 private:
  using Real = Part<T>;
  using D = hn::ScalableTag<Real>;
  using Vector = hn::Vec<D>;
  using Value = NumberOf<T, D>;
  static constexpr D d{};
  static constexpr bool complex = is_complex_v<T>;
  static constexpr int64_t lanes = lane_count<D>;
  static constexpr int64_t element = complex ? 2 * lanes : lanes;

  static HWY_INLINE Value get(const Real& source) {
    return {hn::Load(d, &source), complex ? hn::Load(d, &source + lanes) : hn::Zero(d)};
  }

  static HWY_INLINE void put(Real& target, const Value& x) {
    hn::Store(x.real, d, &target);
    if constexpr (complex) {
      hn::Store(x.imag, d, &target + lanes);
    }
  }

  static HWY_INLINE Value negative(const Value& x) { return {hn::Neg(x.real), hn::Neg(x.imag)}; }

  static HWY_INLINE Vector magnitude(const Value& x) {
    return complex ? hn::Add(hn::Abs(x.real), hn::Abs(x.imag)) : hn::Abs(x.real);
  }

  /// x / y is x times `direction`, over `length`. Neither squares y, which could overflow.
  struct Divisor {
    Value direction;
    Vector length;

    HWY_INLINE explicit Divisor(const Value& y) : direction(y), length(y.real) {
      if constexpr (complex) {
        const Vector scale = hn::Max(hn::Abs(y.real), hn::Abs(y.imag));
        direction = {hn::Div(y.real, scale), hn::Neg(hn::Div(y.imag, scale))};
        length = times_direction(y).real;
      }
    }

    /// Not fused, so that y / y is exactly 1 and two equal rows give a pivot of exactly 0.
    [[nodiscard]] HWY_INLINE Value times_direction(const Value& x) const {
      return {hn::Sub(hn::Mul(x.real, direction.real), hn::Mul(x.imag, direction.imag)),
              hn::Add(hn::Mul(x.real, direction.imag), hn::Mul(x.imag, direction.real))};
    }

    [[nodiscard]] HWY_INLINE Value divide(const Value& x) const {
      const Value turned = complex ? times_direction(x) : x;
      return {hn::Div(turned.real, length), hn::Div(turned.imag, length)};
    }
  };

  static Matrix<Real> matrix_in(void* work, int64_t rows, int64_t columns) {
    return {static_cast<Real*>(work), rows, columns, columns * element, element};
  }

  /// a[row, column], less the products of the two rows' earlier elements.
  static HWY_INLINE Value remainder(Matrix<Real> a, int64_t row, int64_t column) {
    Value sum = get(a(row, column));
    for (int64_t step = 0; step < column; ++step) {
      const Value other = get(a(column, step));
      add_product(sum, get(a(row, step)), Value{hn::Neg(other.real), other.imag});
    }
    return sum;
  }

  static void cholesky(void* work, int64_t n) {
    const Matrix<Real> a = matrix_in(work, n, n);
    for (int64_t column = 0; column < n; ++column) {
      const Vector root = hn::Sqrt(remainder(a, column, column).real);
      put(a(column, column), {root, hn::Zero(d)});
      for (int64_t row = column + 1; row < n; ++row) {
        const Value sum = remainder(a, row, column);
        put(a(row, column), {hn::Div(sum.real, root), hn::Div(sum.imag, root)});
      }
    }
  }

  /// Brings each lane's largest element of `column` to the diagonal. Returns the lanes that moved.
  static HWY_INLINE unsigned pivot(Matrix<Real> a, int64_t column) {
    Vector largest = magnitude(get(a(column, column)));
    Vector where = hn::Set(d, static_cast<Real>(column));
    for (int64_t row = column + 1; row < a.rows; ++row) {
      const Vector size = magnitude(get(a(row, column)));
      const auto larger = hn::Gt(size, largest);
      largest = hn::IfThenElse(larger, size, largest);
      where = hn::IfThenElse(larger, hn::Set(d, static_cast<Real>(row)), where);
    }
    Real rows[lanes];
    hn::StoreU(where, d, rows);
    unsigned moved = 0;
    for (int64_t lane = 0; lane < lanes; ++lane) {
      const auto row = static_cast<int64_t>(rows[lane]);
      if (row == column) {
        continue;
      }
      moved |= 1U << lane;
      Real* upper = &a(column, column);
      Real* lower = &a(row, column);
      for (int64_t index = lane; index < (a.columns - column) * element; index += lanes) {
        std::swap(upper[index], lower[index]);
      }
    }
    return moved;
  }

  /// Subtracts `factor` times row `source` from row `target`, from column `first` on.
  static HWY_INLINE void subtract_row(Matrix<Real> a, int64_t target, int64_t source, int64_t first,
                                      const Value& factor) {
    const Value minus_factor = negative(factor);
    for (int64_t column = first; column < a.columns; ++column) {
      Value x = get(a(target, column));
      add_product(x, minus_factor, get(a(source, column)));
      put(a(target, column), x);
    }
  }

  static unsigned eliminate(void* work, int64_t n, int64_t k) {
    const Matrix<Real> a = matrix_in(work, n, n + k);
    unsigned odd = 0;
    for (int64_t column = 0; column + 1 < n; ++column) {
      odd ^= pivot(a, column);
      const Divisor divisor(get(a(column, column)));
      for (int64_t row = column + 1; row < n; ++row) {
        subtract_row(a, row, column, column + 1, divisor.divide(get(a(row, column))));
      }
    }
    for (int64_t row = n - 1; row >= 0 && k > 0; --row) {
      const Divisor divisor(get(a(row, row)));
      for (int64_t column = n; column < n + k; ++column) {
        put(a(row, column), divisor.divide(get(a(row, column))));
      }
      for (int64_t above = 0; above < row; ++above) {
        subtract_row(a, above, row, n, get(a(above, row)));
      }
    }
    return odd;
  }
};

LaneKernels find_kernels(DType dtype) {
  return visit_inexact(dtype, []<class T>() { return Lanes<T>::kernels; })();
}

}  // namespace
}  // namespace tenon::cpu::linalg::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::cpu::linalg {

HWY_EXPORT(find_kernels);

LaneKernels lane_kernels(const Isa& isa, DType dtype) {
  return TENON_FOR_ISA(find_kernels, isa)(dtype);
}

}  // namespace tenon::cpu::linalg
#endif
