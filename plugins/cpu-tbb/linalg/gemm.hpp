// Products of large matrices, on packed panels.
#pragma once

#include "device/device.hpp"
#include "linalg/gemm_call.hpp"

namespace tenon::cpu::linalg {

/// The width of the widest kernel's tile.
inline constexpr int64_t panel_bytes = 256;
/// The width of the blocks in which b is packed. A wider tile saves no packing.
inline constexpr int64_t packed_row_bytes = 4 * panel_bytes;

/// On the caller's thread. No element depends on where a larger product was cut into these.
void gemm_tile(Device& device, const Gemm<float>& gemm);
void gemm_tile(Device& device, const Gemm<double>& gemm);
void gemm_tile(Device& device, const Gemm<std::complex<float>>& gemm);
void gemm_tile(Device& device, const Gemm<std::complex<double>>& gemm);

/// On all threads, for the same four types.
template <class T>
void run_gemm(Device& device, const Gemm<T>& gemm);

struct Product;

/// On all threads, for operands of one dtype.
void run_gemm(Device& device, const Product& product);

}  // namespace tenon::cpu::linalg
