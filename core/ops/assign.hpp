#pragma once

#include <string_view>
#include <tenon/tensor.hpp>

namespace tenon::core {

/// Writes `value`, broadcast and converted, to `target`.
void assign(std::string_view op, const Tensor& target, const Operand& value);

/// Throws if a write to the temporary `x` would be lost because it is a copy of one element.
void check_reaches_source(std::string_view op, const Tensor& x);

}  // namespace tenon::core
