// NumPy 2's rules for mixing types.
#pragma once

#include <tenon/plugin.h>

#include <span>
#include <string_view>
#include <tenon/tensor.hpp>

namespace tenon::core {

/// With plain numbers weak.
DType common_dtype(std::span<const Operand> operands);

/// The smallest float that holds every value of a bool or integer; any other dtype as it is.
DType float_holding(DType dtype);

/// The complex dtype with at least the precision of a float or complex one.
DType complex_of(DType dtype);

/// What the FFT and the decompositions compute in: 32 or 64 bits a part, and 64 for integers.
DType working_dtype(DType dtype);

/// Whether an integer `value` is one of an integer `dtype`'s.
bool holds(DType dtype, const Scalar& value);

/// `value` as one element. Throws if it would lose an imaginary part, or does not fit an integer.
tenon_scalar checked_element(std::string_view op, const Scalar& value, DType dtype);

}  // namespace tenon::core
