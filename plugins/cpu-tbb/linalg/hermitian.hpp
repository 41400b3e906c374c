// A Hermitian matrix times a vector, in one pass over its lower triangle.
#pragma once

#include "device/isa.hpp"
#include "linalg/matrix.hpp"

namespace tenon::cpu::linalg {

/// Adds to y what the stored columns [first, last) contribute to a x, as columns and as rows. a is
/// column-major and of order n >= 16. `first` is a multiple of 4, and so is `last` unless it is n.
using HermitianKernel = void (*)(const void* a, int64_t n, int64_t stride, int64_t first,
                                 int64_t last, const void* x, void* y);

HermitianKernel hermitian_kernel(const Isa& isa, DType dtype);

}  // namespace tenon::cpu::linalg
