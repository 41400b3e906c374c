// Elementwise functions: those of the Python array API standard, with NumPy 2's values.
//
// Operands broadcast (else ShapeError) and are promoted to one type; one that the function does not
// take is a DTypeError. An integer scalar that does not fit the tensor's type is a ValueError,
// except in a comparison. Each function has a second form that writes into `out`, which may overlap
// the operands. The result is converted to out's dtype unless that lowers its kind. docs/ops.md
// lists the types and meaning of each.
#pragma once

#include <tenon/export.h>
#include <tenon/plugin.h>

#include <optional>
#include <span>
#include <tenon/tensor.hpp>

namespace tenon {

#define TENON_DECLARE_1(name)       \
  TENON_API Tensor name(Operand x); \
  TENON_API void name(Operand x, const Tensor& out);
#define TENON_DECLARE_2(name)                  \
  TENON_API Tensor name(Operand x, Operand y); \
  TENON_API void name(Operand x, Operand y, const Tensor& out);

// One function for each row of the op table in plugin.h: add, subtract, sqrt, exp, sin, less, ...
#define TENON_DECLARE_OP(constant, name, number, arity, ...) TENON_DECLARE_##arity(name)
TENON_ELEMENTWISE_OPS(TENON_DECLARE_OP)
#undef TENON_DECLARE_OP

// Compositions of those.
TENON_DECLARE_1(positive)
TENON_DECLARE_1(square)
TENON_DECLARE_1(reciprocal)
TENON_DECLARE_1(logical_not)
TENON_DECLARE_2(logical_and)
TENON_DECLARE_2(logical_or)
TENON_DECLARE_2(logical_xor)
TENON_DECLARE_2(greater)
TENON_DECLARE_2(greater_equal)

#undef TENON_DECLARE_1
#undef TENON_DECLARE_2

/// x where the condition is not zero, and y elsewhere.
TENON_API Tensor where(Operand condition, Operand x, Operand y);
TENON_API void where(Operand condition, Operand x, Operand y, const Tensor& out);

/// minimum(maximum(x, low), high); `{}` leaves a bound out. NaN in any of the three gives NaN.
TENON_API Tensor clip(Operand x, std::optional<Operand> low, std::optional<Operand> high = {});
TENON_API void clip(Operand x, std::optional<Operand> low, std::optional<Operand> high,
                    const Tensor& out);

/// A row of the op table by its number, for callers that are driven by that table. Throws
/// ValueError for an unknown number or the wrong count of operands.
TENON_API Tensor elementwise(tenon_op op, std::span<const Operand> operands);
TENON_API void elementwise(tenon_op op, std::span<const Operand> operands, const Tensor& out);

}  // namespace tenon
