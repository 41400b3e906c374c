// Copies between matrices of different strides.
#pragma once

#include <cstring>

#include "linalg/matrix.hpp"

namespace tenon::cpu::linalg {

/// Transposes a square of 16-byte rows, in the vectors that every architecture's baseline has.
template <class T>
void transpose_square(const T* from, int64_t from_stride, T* to, int64_t to_stride) {
  using Vector = std::uint32_t __attribute__((vector_size(16)));
  const auto get = [&](int row) {
    Vector vector;
    std::memcpy(&vector, from + (row * from_stride), sizeof vector);
    return vector;
  };
  const auto put_halves = [&](int row, Vector x, Vector y) {
    const Vector low = __builtin_shufflevector(x, y, 0, 1, 4, 5);
    const Vector high = __builtin_shufflevector(x, y, 2, 3, 6, 7);
    std::memcpy(static_cast<void*>(to + (row * to_stride)), &low, sizeof low);
    std::memcpy(static_cast<void*>(to + ((row + 1) * to_stride)), &high, sizeof high);
  };
  if constexpr (sizeof(T) == 8) {
    put_halves(0, get(0), get(1));
  } else {
    const std::array rows{get(0), get(1), get(2), get(3)};
    put_halves(0, __builtin_shufflevector(rows[0], rows[1], 0, 4, 1, 5),
               __builtin_shufflevector(rows[2], rows[3], 0, 4, 1, 5));
    put_halves(2, __builtin_shufflevector(rows[0], rows[1], 2, 6, 3, 7),
               __builtin_shufflevector(rows[2], rows[3], 2, 6, 3, 7));
  }
}

/// For few enough columns that a cache line of each stays at hand.
template <class From, class To>
void copy_strip(Matrix<const From> from, Matrix<To> to) {
  int64_t row = 0;
  if constexpr (std::is_same_v<From, To> && sizeof(To) < 16) {
    constexpr int64_t side = 16 / sizeof(To);
    for (; from.row_stride == 1 && row + side <= from.rows; row += side) {
      int64_t column = 0;
      for (; column + side <= from.columns; column += side) {
        transpose_square(&from(row, column), from.column_stride, &to(row, 0) + column,
                         to.row_stride);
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
