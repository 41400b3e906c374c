#pragma once

#include <string_view>
#include <tenon/tensor.hpp>

namespace tenon::core {

/// Writes `value`, broadcast and converted, to `target`.
void assign(std::string_view op, const Tensor& target, const Operand& value);

/// A copy of one element that has been given a name is the user's to write to, like any tensor.
void release_from_source(const Tensor& x);

}  // namespace tenon::core
