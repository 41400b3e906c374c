// Small things that products and decompositions share.
#pragma once

#include <algorithm>
#include <complex>
#include <cstdint>
#include <tenon/plugin/view.hpp>

namespace tenon::cpu::linalg {

using plugin::Matrix;
using std::int64_t;

/// The type of one part of a complex number; a real type as it is.
template <class T>
using Part = decltype(std::real(T{}));

constexpr int64_t divide_up(int64_t size, int64_t step) { return (size + step - 1) / step; }
constexpr int64_t round_up(int64_t size, int64_t step) { return divide_up(size, step) * step; }

/// Like `visit`, for the four dtypes that have kernels of their own.
template <class Visitor>
decltype(auto) visit_inexact(DType dtype, Visitor&& visitor) {
  switch (dtype) {
    case float32:
      return visitor.template operator()<float>();
    case float64:
      return visitor.template operator()<double>();
    case complex64:
      return visitor.template operator()<std::complex<float>>();
    default:
      return visitor.template operator()<std::complex<double>>();
  }
}

/// Up to `rows` by `columns` elements, from (row, column) on.
template <class T>
Matrix<T> window(const Matrix<T>& matrix, int64_t row, int64_t column, int64_t rows,
                 int64_t columns) {
  return {&matrix(row, column), std::min(rows, matrix.rows - row),
          std::min(columns, matrix.columns - column), matrix.row_stride, matrix.column_stride};
}

template <class T>
Matrix<T> transposed(const Matrix<T>& matrix) {
  return {matrix.data, matrix.columns, matrix.rows, matrix.column_stride, matrix.row_stride};
}

template <class T>
Matrix<const T> read_only(const Matrix<T>& matrix) {
  return {matrix.data, matrix.rows, matrix.columns, matrix.row_stride, matrix.column_stride};
}

template <class T>
Matrix<T> row_major(T* data, int64_t rows, int64_t columns) {
  return {data, rows, columns, columns, 1};
}

/// Copies and converts into a matrix with contiguous rows.
template <class From, class To>
void copy_matrix(Matrix<const From> from, Matrix<To> to) {
  // Unless the source is read in order too, go by strips whose cache lines stay at hand.
  const int64_t strip = from.column_stride == 1 ? from.columns : 32;
  for (int64_t first = 0; first < from.columns; first += strip) {
    const int64_t last = std::min(from.columns, first + strip);
    for (int64_t row = 0; row < from.rows; ++row) {
      To* target = &to(row, 0);
      if constexpr (std::is_same_v<From, To>) {
        if (from.column_stride == 1) {
          std::copy_n(&from(row, 0), from.columns, target);
          continue;
        }
      }
      for (int64_t column = first; column < last; ++column) {
        target[column] = convert<To>(from(row, column));
      }
    }
  }
}

}  // namespace tenon::cpu::linalg
