// Triangular solves, on the caller's thread.
#pragma once

#include "linalg/blas.hpp"
#include "linalg/gemm.hpp"

namespace tenon::cpu::linalg {

/// c -= a b, where c is row-major or column-major.
template <class T>
void subtract_product(Device& device, Matrix<const T> a, Matrix<const T> b, Matrix<T> c,
                      bool conjugate_a = false) {
  const Gemm<T> gemm{a, b, c, Update::subtract, conjugate_a};
  gemm_tile(device, c.column_stride == 1 ? gemm : transposed(gemm));
}

/// b = inverse(t) b. Going by halves leaves most of the work to the quicker gemm.
template <class T>
void solve_triangle(Device& device, Triangle triangle, Matrix<const T> t, Matrix<T> b) {
  constexpr int64_t leaf = 16;
  const int64_t n = t.rows;
  if (n < 2 * leaf || b.columns < leaf) {
    blas<T>().trsm(triangle, t, b);
    return;
  }
  const int64_t half = round_up(n / 2, leaf);
  const auto solve_part = [&](int64_t first, int64_t size) {
    const Matrix<T> part = window(b, first, 0, size, b.columns);
    solve_triangle(device, triangle, window(t, first, first, size, size), part);
    return read_only(part);
  };
  if (triangle == Triangle::upper) {
    subtract_product(device, window(t, 0, half, half, n), solve_part(half, n),
                     window(b, 0, 0, half, b.columns));
    solve_part(0, half);
  } else {
    subtract_product(device, window(t, half, 0, n, half), solve_part(0, half),
                     window(b, half, 0, n, b.columns), triangle == Triangle::conjugate_lower);
    solve_part(half, n);
  }
}

}  // namespace tenon::cpu::linalg
