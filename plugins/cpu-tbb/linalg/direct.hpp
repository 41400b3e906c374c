// Products that read their operands where they lie: small, skinny, and stacks of either.
#pragma once

#include "device/isa.hpp"
#include "linalg/product.hpp"

namespace tenon::cpu::linalg {

using BlockKernel = void (*)(const Block& block);

/// Vectorised along n, which must be contiguous in b and c. For float32, float64 and complex.
/// If both operands are real, n may also be a batch axis that is contiguous in a.
BlockKernel rows_kernel(const Isa& isa, const Block& block);

/// For any strides, and vectorised along k if that is contiguous in a and b. The same dtypes.
BlockKernel dots_kernel(const Isa& isa, const Block& block);

/// For any strides.
BlockKernel integer_kernel(DType dtype);

}  // namespace tenon::cpu::linalg
