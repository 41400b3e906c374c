// Copies between matrices of different strides.
#pragma once

#include "linalg/matrix.hpp"
#include "support/transpose.hpp"

namespace tenon::cpu::linalg {

/// For few enough columns that a cache line of each stays at hand.
template <class From, class To>
void copy_strip(Matrix<const From> from, Matrix<To> to) {
  int64_t row = 0;
  if constexpr (std::is_same_v<From, To> && sizeof(To) < 16) {
    constexpr int64_t size = sizeof(To);
    constexpr int64_t side = 16 / size;
    for (; from.row_stride == 1 && row + side <= from.rows; row += side) {
      int64_t column = 0;
      for (; column + side <= from.columns; column += side) {
        transpose_square<size>(
            reinterpret_cast<std::byte*>(&to(row, 0) + column), to.row_stride * size,
            reinterpret_cast<const std::byte*>(&from(row, column)), from.column_stride * size);
      }
      for (; column < from.columns; ++column) {
#pragma GCC unroll 4
        for (int64_t below = 0; below < side; ++below) {
          to(row + below, column) = from(row + below, column);
        }
      }
    }
  }
  for (; row < from.rows; ++row) {
    for (int64_t column = 0; column < from.columns; ++column) {
      to(row, column) = convert<To>(from(row, column));
    }
  }
}

/// Copies and converts into the top left of a matrix with contiguous rows.
template <class From, class To>
void copy_matrix(Matrix<const From> from, Matrix<To> to) {
  if constexpr (std::is_same_v<From, To>) {
    if (from.column_stride == 1) {
      for (int64_t row = 0; row < from.rows; ++row) {
        std::copy_n(&from(row, 0), from.columns, &to(row, 0));
      }
      return;
    }
  }
  const int64_t width = from.column_stride == 1 ? from.columns : 32;
  for (int64_t first = 0; first < from.columns; first += width) {
    copy_strip(window(from, 0, first, from.rows, width), window(to, 0, first, from.rows, width));
  }
}

}  // namespace tenon::cpu::linalg
