// The memory on which LAPACK works.
#pragma once

#include <cmath>

#include "device/pool.hpp"
#include "linalg/blas.hpp"
#include "linalg/copy.hpp"
#include "linalg/lapack_products.hpp"

namespace tenon::cpu::linalg {

/// A column-major matrix. Its layout depends on its shape alone, and so do LAPACK's results.
template <class T>
class Columns {
 public:
  Columns(Pool& pool, int64_t rows, int64_t columns)
      : storage_(pool, (stride_for(rows) * columns) + overread(rows, columns)),
        matrix_{storage_.data(), rows, columns, 1, stride_for(rows)} {}

  [[nodiscard]] Matrix<T> all() const { return matrix_; }
  [[nodiscard]] Matrix<T> first(int64_t columns) const {
    return window(matrix_, 0, 0, matrix_.rows, columns);
  }

  void load(Matrix<const T> source) const { copy_matrix(transposed(source), transposed(matrix_)); }
  /// Copies the top left.
  void store(Matrix<T> target) const {
    copy_matrix(window(read_only(matrix_), 0, 0, target.rows, target.columns), target);
  }

  [[nodiscard]] bool is_finite(bool lower_only = false) const {
    constexpr int64_t parts = is_complex_v<T> ? 2 : 1;
    bool result = true;
    for (int64_t column = 0; column < matrix_.columns; ++column) {
      const auto* values = reinterpret_cast<const Part<T>*>(&matrix_(0, column));
      for (int64_t i = lower_only ? column * parts : 0; i < matrix_.rows * parts; ++i) {
        result &= std::isfinite(values[i]);
      }
    }
    return result;
  }

 private:
  /// An odd number of cache lines, so that a row's elements fall into different cache sets.
  static int64_t stride_for(int64_t rows) {
    constexpr int64_t line = 64 / sizeof(T);
    return rows < 64 ? std::max<int64_t>(rows, 1) : round_up(rows, 2 * line) + line;
  }

  /// Some of OpenBLAS's kernels read one step past the end of a row.
  static int64_t overread(int64_t rows, int64_t columns) {
    return columns == 0 ? 0 : stride_for(rows);
  }

  Scratch<T> storage_;
  Matrix<T> matrix_;
};

template <class T>
class Workspace {
 public:
  /// `measure` calls each routine that will get this, with a LapackWork that has no memory.
  template <class Measure>
  Workspace(Device& device, int64_t order, const Measure& measure)
      : products_(device),
        work_(measured(measure)),
        // The room for one more column is for the same kernels.
        values_(device.pool, work_.value_count + order),
        parts_(device.pool, work_.part_count),
        integers_(device.pool, work_.integer_count) {
    work_.products = &products_;
    work_.values = values_.data();
    work_.parts = parts_.data();
    work_.integers = integers_.data();
  }

  LapackWork<T>& operator*() { return work_; }

 private:
  template <class Measure>
  static LapackWork<T> measured(const Measure& measure) {
    LapackWork<T> work;
    measure(work);
    return work;
  }

  DeviceProducts<T> products_;
  LapackWork<T> work_;
  Scratch<T> values_;
  Scratch<Part<T>> parts_;
  Scratch<int> integers_;
};

}  // namespace tenon::cpu::linalg
