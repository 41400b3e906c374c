// Decompositions of small matrices, one matrix in each vector lane.
#pragma once

#include "device/isa.hpp"
#include "linalg/matrix.hpp"

namespace tenon::cpu::linalg {

/// `work` is a row-major matrix of vectors, aligned to their size. A complex element is a vector of
/// real parts and then one of imaginary parts. A lane's failure shows on its diagonal alone.
struct LaneKernels {
  int64_t lanes;
  /// Factors the lower triangle of n by n elements, in place.
  void (*cholesky)(void* work, int64_t n);
  /// Takes [a | b] of n by n + k elements to [u | x], where a x = b and u is the upper LU factor.
  /// Bit i of the result is set if lane i swapped rows an odd number of times.
  unsigned (*eliminate)(void* work, int64_t n, int64_t k);
};

LaneKernels lane_kernels(const Isa& isa, DType dtype);

}  // namespace tenon::cpu::linalg
