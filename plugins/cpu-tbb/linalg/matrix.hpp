// Small things that products and decompositions share.
#pragma once

#include <algorithm>
#include <complex>
#include <cstdint>
#include <tenon/plugin/view.hpp>

#include "support/rounding.hpp"

namespace tenon::cpu::linalg {

using plugin::Matrix;
using std::int64_t;

/// The type of one part of a complex number; a real type as it is.
template <class T>
using Part = decltype(std::real(T{}));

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

}  // namespace tenon::cpu::linalg
