// The type rules of the op table, applied.
#pragma once

#include <tenon/op_table.hpp>

#include "ops/steps.hpp"

namespace tenon::core {

/// Runs `op` on as many operands as it takes, under the name of the function that was called.
/// With an `out` it writes to that, and returns nothing.
Tensor apply(std::string_view name, const OpInfo& op, std::span<const Operand> operands,
             const Tensor* out);

/// The same for two operands and no `out`, which is worth a shorter way.
Tensor apply_binary(std::string_view name, const OpInfo& op, const Operand& x, const Operand& y);

/// The same with the operands converted to `dtype`, whatever the type rule says.
Tensor apply_as(const Request& request, const OpInfo& op, std::span<const Operand> operands,
                DType dtype, const Tensor* out);

/// `where`, of a condition and two values.
Tensor select(const Request& request, const std::array<Operand, 3>& operands, const Tensor* out);

}  // namespace tenon::core
