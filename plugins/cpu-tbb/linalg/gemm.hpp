// Products of large matrices: Highway for the real types, OpenBLAS for the complex ones.
#pragma once

#include "device/device.hpp"
#include "linalg/matrix.hpp"

namespace tenon::cpu::linalg {

/// The width of the blocks in which a real b is packed. A wider tile saves no packing.
inline constexpr int64_t packed_row_bytes = 1024;

enum class Update : std::uint8_t { assign, add, subtract };

/// c = a b, c += a b or c -= a b. a and b have any strides. c has contiguous rows and, if it is
/// complex, a row stride that fits in an int.
template <class T>
struct Gemm {
  Matrix<const T> a;
  Matrix<const T> b;
  Matrix<T> c;
  Update update = Update::assign;
  bool conjugate_b = false;
  bool lower_only = false;  ///< What lies above c's diagonal may or may not be computed.
};

/// On the caller's thread. No real element depends on where a larger product was cut into these.
void gemm_tile(Device& device, const Gemm<float>& gemm);
void gemm_tile(Device& device, const Gemm<double>& gemm);
void gemm_tile(Device& device, const Gemm<std::complex<float>>& gemm);
void gemm_tile(Device& device, const Gemm<std::complex<double>>& gemm);

struct Product;

/// On all threads, for operands of one dtype.
void run_gemm(Device& device, const Product& product);

}  // namespace tenon::cpu::linalg
