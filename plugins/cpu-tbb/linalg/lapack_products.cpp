#include "linalg/lapack_products.hpp"

#include <bit>
#include <cmath>

#include "linalg/contract.hpp"
#include "linalg/gemm.hpp"
#include "linalg/hermitian.hpp"

namespace tenon::cpu::linalg {
namespace {

template <class T>
T conjugated_if(bool conjugate, T x) {
  if constexpr (is_complex_v<T>) {
    return conjugate ? std::conj(x) : x;
  }
  return x;
}

}  // namespace

template <class T>
void DeviceProducts<T>::gemm(const Gemm<T>& gemm) const {
  run_gemm(device_, gemm);
}

template <class T>
void DeviceProducts<T>::gemv(T alpha, Input a, bool conjugate_a, Input x, T beta,
                             Matrix<T> y) const {
  // conj(a) x is the conjugate of a conj(x).
  const Scratch<T> memory(device_.pool, a.rows + a.columns);
  T* const sums = memory.data();
  const T* factors = x.data;
  if (x.row_stride != 1 || (is_complex_v<T> && conjugate_a)) {
    for (int64_t column = 0; column < a.columns; ++column) {
      memory[a.rows + column] = conjugated_if(conjugate_a, x(column, 0));
    }
    factors = &memory[a.rows];
  }
  Product product{{.a_dtype = dtype_of<T>,
                   .b_dtype = dtype_of<T>,
                   .a = factors,
                   .b = a.data,
                   .c = sums,
                   .n = {a.rows, 0, a.row_stride, 1},
                   .k = {a.columns, 1, a.column_stride, 0}}};
  multiply(device_, product);
  for (int64_t row = 0; row < a.rows; ++row) {
    const T sum = alpha * conjugated_if(conjugate_a, sums[row]);
    y(row, 0) = beta == T{} ? sum : sum + (beta * y(row, 0));
  }
}

template <class T>
void DeviceProducts<T>::hemv(Input a, const T* x, T* y) const {
  // Each piece is a range of columns of about the same area, and has a y of its own.
  const int64_t n = a.rows;
  const auto pieces = static_cast<int64_t>(
      std::bit_floor(std::clamp<std::uint64_t>(n / (is_complex_v<T> ? 96 : 160), 1, 16)));
  const auto start = [&](int64_t piece) {
    const double left = std::sqrt(1 - (static_cast<double>(piece) / static_cast<double>(pieces)));
    return piece == pieces ? n : round_up(n - std::llround(left * static_cast<double>(n)), 4);
  };
  if (pieces > 1) {
    device_.threads.allow_interrupt();
  }
  const HermitianKernel kernel = hermitian_kernel(device_.isa, dtype_of<T>);
  const Scratch<T> others(device_.pool, (pieces - 1) * n);
  device_.threads.parallel_for(pieces, 1, [&](int64_t begin, int64_t end) {
    for (int64_t piece = begin; piece < end; ++piece) {
      T* const sums = piece == 0 ? y : &others[(piece - 1) * n];
      std::fill_n(sums, n, T{});
      kernel(a.data, n, a.column_stride, start(piece), start(piece + 1), x, sums);
    }
  });
  for (int64_t piece = 1; piece < pieces; ++piece) {
    for (int64_t row = start(piece); row < n; ++row) {
      y[row] += others[((piece - 1) * n) + row];
    }
  }
}

template <class T>
void DeviceProducts<T>::her2k(Input a, Input b, Matrix<T> c) const {
  constexpr int64_t strip = 96;
  const int64_t n = c.rows;
  device_.threads.parallel_for(n, strip, [&](int64_t begin, int64_t end) {
    for (int64_t first = begin; first < end; first += strip) {
      for (const auto& [left, right] : {std::pair{a, b}, std::pair{b, a}}) {
        gemm_tile(device_,
                  transposed(Gemm<T>{.a = window(left, first, 0, n, a.columns),
                                     .b = transposed(window(right, first, 0, strip, a.columns)),
                                     .c = window(c, first, first, n, strip),
                                     .update = Update::subtract,
                                     .conjugate_b = true}));
      }
    }
  });
}

template class DeviceProducts<float>;
template class DeviceProducts<double>;
template class DeviceProducts<std::complex<float>>;
template class DeviceProducts<std::complex<double>>;

}  // namespace tenon::cpu::linalg
