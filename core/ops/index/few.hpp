// A few elements of a vector or matrix on the host, picked by int64 tensors of one shape or by a
// vector's mask. The host moves them itself. Anything else, mistakes included, goes the general
// way.
#pragma once

#include <span>
#include <tenon/tensor.hpp>

namespace tenon::core {

/// Holds nothing if the call has to go the general way.
Tensor read_few(const Tensor& x, std::span<const Index> indices);

/// False, with nothing written, if the call has to go the general way.
bool write_few(const Tensor& x, std::span<const Index> indices, const Operand& value);

}  // namespace tenon::core
