// Integer products. They wrap, so one unsigned kernel serves both types of a width.
#include "linalg/direct.hpp"

namespace tenon::cpu::linalg {
namespace {

/// `width` neighbours in a row of the result. `contiguous` lets the compiler vectorise.
template <class T, int width, bool contiguous>
void sum_columns(const T* a, const T* b, T* c, const Axis& n, const Axis& k) {
  // Narrow operands would be promoted to int, whose overflow is undefined.
  using Wide = std::common_type_t<T, unsigned>;
  const int64_t b_stride = contiguous ? 1 : n.b;
  std::array<T, width> sums{};
  for (int64_t step = 0; step < k.size; ++step) {
    const Wide factor = a[step * k.a];
    const T* b_row = b + (step * k.b);
#pragma GCC unroll 4
    for (int column = 0; column < width; ++column) {
      sums[column] = static_cast<T>(sums[column] + (factor * b_row[column * b_stride]));
    }
  }
#pragma GCC unroll 4
  for (int column = 0; column < width; ++column) {
    c[column * n.c] = sums[column];
  }
}

/// Covers as many whole strips as fit from `column` on, and returns where they end.
template <class T, int width, bool contiguous>
int64_t sum_strips(const Block& block, int64_t column) {
  const Axis batch = block.batch;
  const Axis m = block.m;
  const Axis n = block.n;
  const Axis k = block.k;
  const int64_t end = n.size - ((n.size - column) % width);
  for (int64_t entry = 0; entry < batch.size && column < end; ++entry) {
    const T* a = static_cast<const T*>(block.a) + (entry * batch.a);
    const T* b = static_cast<const T*>(block.b) + (entry * batch.b);
    T* c = static_cast<T*>(block.c) + (entry * batch.c);
    for (int64_t first = column; first < end; first += width) {
      for (int64_t row = 0; row < m.size; ++row) {
        sum_columns<T, width, contiguous>(a + (row * m.a), b + (first * n.b),
                                          c + (row * m.c) + (first * n.c), n, k);
      }
    }
  }
  return end;
}

template <class T>
void multiply(const Block& block) {
  int64_t column = block.n.b == 1 ? sum_strips<T, 32, true>(block, 0) : 0;
  column = sum_strips<T, 4, false>(block, column);
  sum_strips<T, 1, false>(block, column);
}

}  // namespace

BlockKernel integer_kernel(DType dtype) {
  switch (itemsize(dtype)) {
    case 1:
      return multiply<std::uint8_t>;
    case 2:
      return multiply<std::uint16_t>;
    case 4:
      return multiply<std::uint32_t>;
    default:
      return multiply<std::uint64_t>;
  }
}

}  // namespace tenon::cpu::linalg
