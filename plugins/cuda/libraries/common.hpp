// What the wrappers of cuBLAS, cuFFT and cuSOLVER share.
#pragma once

#include <fmt/core.h>
#include <library_types.h>

#include <tenon/dtype.hpp>
#include <tenon/plugin/guard.hpp>

#include "driver/stream.hpp"

namespace tenon::cuda {

/// For a float or complex dtype.
constexpr cudaDataType data_type(DType dtype) {
  if (is_half(dtype)) {
    return dtype == float16 ? CUDA_R_16F : CUDA_R_16BF;
  }
  if (is_complex(dtype)) {
    return dtype == complex64 ? CUDA_C_32F : CUDA_C_64F;
  }
  return dtype == float32 ? CUDA_R_32F : CUDA_R_64F;
}

/// The most matrices for one batched call. Some kernels put the batch on a grid's third axis, which
/// ends at 65,535; a round number keeps the next part aligned.
constexpr std::int64_t largest_batch = 63 * 1024;

/// A library reports a lost context as a failure of its own, so the stream is asked first.
[[noreturn]] inline void library_failed(const Stream& stream, const char* function, int status,
                                        bool is_out_of_memory) {
  stream.synchronize();
  if (is_out_of_memory) {
    throw plugin::Failure(TENON_OUT_OF_MEMORY, fmt::format("{} ran out of memory", function));
  }
  throw plugin::Failure(TENON_FAILED, fmt::format("{} failed with status {}", function, status));
}

/// Square column-major matrices without padding, which a factorisation overwrites.
struct Factors {
  DType dtype;
  std::int64_t order;
  void* matrices;  ///< One matrix; or, for a batch, an array on the device of pointers to them.
  void* info;      ///< An int for each.
  void* pivots = nullptr;  ///< `order` for each, from 1: int64 for one, and int for a batch.
  int count = 1;
};

/// One column-major matrix without padding.
struct Rectangle {
  DType dtype = float32;
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  void* elements = nullptr;
};

}  // namespace tenon::cuda
