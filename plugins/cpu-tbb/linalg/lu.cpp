// LU with partial pivoting by blocks of columns, on a column-major copy, as LAPACK wants it.
#include <numeric>
#include <utility>

#include "linalg/blas.hpp"
#include "linalg/copy.hpp"
#include "linalg/decompose.hpp"
#include "linalg/diagonal.hpp"
#include "linalg/triangle.hpp"

namespace tenon::cpu::linalg {
namespace {

template <class T>
class Lu {
 public:
  Lu(Device& device, int64_t n)
      : device_(device),
        n_(n),
        block_(n < 1536 ? 64 : 128),
        strip_(n < 512 ? 64 : 128),
        // An odd number of cache lines, so that a row's elements fall into different cache sets.
        stride_(round_up(n, 2 * line) + line),
        storage_(device.pool, n * stride_),
        pivots_(device.pool, n),
        sources_(device.pool, n),
        lu_{storage_.data(), n, n, 1, stride_} {}

  void factor(Matrix<const T> a) {
    for_strips(0, n_, block_, [&](int64_t column) {
      copy_matrix(transposed(window(a, 0, column, n_, block_)),
                  transposed(window(lu_, 0, column, n_, block_)));
      if (column == 0) {
        factor_panel(0);
      }
    });
    for (int64_t first = 0; first + block_ < n_; first += block_) {
      // The next panel is factored while the other threads are still updating.
      for_strips(first + block_, n_, strip_, [&](int64_t column) {
        update_strip(first, column);
        if (column == first + block_) {
          factor_panel(column);
        }
      });
    }
  }

  [[nodiscard]] std::int32_t info() const { return first_zero(n_, diagonal()); }

  [[nodiscard]] T det() const {
    bool odd = false;
    for (int64_t row = 0; row < n_; ++row) {
      odd = odd != (pivots_[row] != row);
    }
    return determinant<T>(n_, diagonal(), odd);
  }

  /// Solves for `b`, or for the identity if that is null.
  void solve(const Matrix<const T>* b, Matrix<T> x) {
    swap_in_earlier_panels();
    std::iota(sources_.data(), sources_.data() + n_, 0);
    for (int64_t row = 0; row < n_; ++row) {
      std::swap(sources_[row], sources_[pivots_[row]]);
    }
    const int64_t width = std::max(strip_, round_up((1 << 18) / (n_ * n_), 64));
    device_.threads.parallel_for(x.columns, width, [&](int64_t begin, int64_t end) {
      for (int64_t column = begin; column < end; column += width) {
        const Matrix<T> strip = window(x, 0, column, n_, width);
        fill_permuted(b, column, strip);
        solve_triangle(device_, Triangle::unit_lower, read_only(lu_), strip);
        solve_triangle(device_, Triangle::upper, read_only(lu_), strip);
      }
    });
  }

  void store(Matrix<T> factors, std::int32_t* pivots) {
    swap_in_earlier_panels();
    for_strips(0, n_, block_, [&](int64_t row) {
      copy_matrix(window(read_only(lu_), row, 0, block_, n_), window(factors, row, 0, block_, n_));
    });
    std::copy_n(pivots_.data(), n_, pivots);
  }

 private:
  static constexpr int64_t line = 64 / sizeof(T);

  [[nodiscard]] auto diagonal() const {
    return [this](int64_t index) { return lu_(index, index); };
  }

  /// Calls `body` with the first column of each strip of `width` in [first, last).
  template <class Body>
  void for_strips(int64_t first, int64_t last, int64_t width, const Body& body) {
    // A matrix that fits one core's cache gains less from threads than it loses in transit.
    constexpr int64_t cached_size = (512 << 10) / sizeof(T);
    const int64_t grain = n_ * n_ <= cached_size ? n_ : width;
    device_.threads.parallel_for(last - first, grain, [&](int64_t begin, int64_t end) {
      for (int64_t offset = begin; offset < end; offset += width) {
        body(first + offset);
      }
    });
  }

  void factor_panel(int64_t first) {
    const Matrix<T> panel = window(lu_, first, first, n_, block_);
    blas<T>().getrf(panel, &pivots_[first]);
    for (int64_t row = first; row < first + panel.columns; ++row) {
      pivots_[row] += static_cast<int>(first) - 1;
    }
  }

  /// Applies the swaps of rows [first, last) to some of the columns.
  void swap_rows(Matrix<T> columns, int64_t first, int64_t last) {
    for (int64_t index = 0; index < columns.columns; ++index) {
      T* values = &columns(0, index);
      for (int64_t row = first; row < last; ++row) {
        std::swap(values[row], values[pivots_[row]]);
      }
    }
  }

  /// `factor` applies a panel's swaps only to the columns after it.
  void swap_in_earlier_panels() {
    for_strips(0, n_ - block_, block_, [&](int64_t column) {
      swap_rows(window(lu_, 0, column, n_, block_), column + block_, n_);
    });
  }

  void update_strip(int64_t first, int64_t column) {
    const int64_t rest = first + block_;
    const Matrix<const T> panel = window(read_only(lu_), first, first, n_, block_);
    const Matrix<T> top = window(lu_, first, column, block_, strip_);
    swap_rows(window(lu_, 0, column, n_, strip_), first, rest);
    solve_triangle(device_, Triangle::unit_lower, window(panel, 0, 0, block_, block_), top);
    subtract_product(device_, window(panel, block_, 0, n_, block_), read_only(top),
                     window(lu_, rest, column, n_, strip_));
  }

  void fill_permuted(const Matrix<const T>* b, int64_t first_column, Matrix<T> strip) const {
    for (int64_t row = 0; row < n_; ++row) {
      const int64_t source = sources_[row];
      for (int64_t column = 0; column < strip.columns; ++column) {
        const int64_t place = first_column + column;
        strip(row, column) = b != nullptr ? (*b)(source, place) : T(source == place ? 1 : 0);
      }
    }
  }

  Device& device_;
  int64_t n_;
  int64_t block_;  ///< The columns that are factored together.
  int64_t strip_;  ///< The columns that one task updates.
  int64_t stride_;
  Scratch<T> storage_;
  Scratch<int> pivots_;   ///< The row that each row was swapped with, in turn.
  Scratch<int> sources_;  ///< The row of a that each row came from.
  Matrix<T> lu_;
};

template <class T>
void solve_range(Device& device, const System<T>& system, int64_t begin, int64_t end) {
  Lu<T> lu(device, system.n);
  for (int64_t which = begin; which < end; ++which) {
    device.threads.allow_interrupt_at(which);
    lu.factor(system.a.matrix(which));
    if (system.slot == TENON_SLOT_DET) {
      system.result[which] = lu.det();
      continue;
    }
    if (system.slot == TENON_SLOT_LU) {
      lu.store(system.result_matrix(which), system.info + (which * system.n));
      continue;
    }
    system.info[which] = lu.info();
    if (system.slot == TENON_SLOT_INV) {
      lu.solve(nullptr, system.result_matrix(which));
    } else {
      const Matrix<const T> b = system.b.matrix(which);
      lu.solve(&b, system.result_matrix(which));
    }
  }
}

}  // namespace

void lu_in_blocks(Device& device, const tenon_call& call) {
  visit_inexact(plugin::dtype(*call.inputs[0]), [&]<class T>() {
    const System<T> system(call);
    device.threads.parallel_for(
        system.a.matrix_count(), matrices_per_task(system.n, system.k),
        [&](int64_t begin, int64_t end) { solve_range(device, system, begin, end); });
  });
}

}  // namespace tenon::cpu::linalg
