// One element of a tensor on the host. Moving a few bytes needs no kernel.
#pragma once

#include <span>
#include <tenon/tensor.hpp>

namespace tenon::core {

/// `x[indices]`, if they are an integer within range for every axis, and nothing has to be
/// computed, moved or recorded. Otherwise it holds nothing.
Tensor read_element_directly(const Tensor& x, std::span<const Index> indices);

/// `x[indices] = value` on the same terms. False if it has to go the general way.
bool write_element_directly(const Tensor& x, std::span<const Index> indices, const Operand& value);

}  // namespace tenon::core
