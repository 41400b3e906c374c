// Rough costs, by which work is cut into dispatches and submissions that no watchdog will stop. The
// unit is one float32 operation, on a slow integrated GPU.
#pragma once

#include <tenon/dtype.hpp>

namespace tenon::gpu::cost {

/// Loading or storing one element, with its address.
constexpr double access(DType dtype) { return 20 + (5 * static_cast<double>(itemsize(dtype))); }

/// An addition or a multiplication.
constexpr double arithmetic(DType dtype) {
  return (itemsize(part_dtype(dtype)) == 8 ? 16.0 : 1.0) * (is_complex(dtype) ? 4 : 1);
}

/// A division, or a function such as exp.
constexpr double function(DType dtype) { return 80 * arithmetic(dtype); }

}  // namespace tenon::gpu::cost
