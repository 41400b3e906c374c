// The derivative of each elementwise op.
#pragma once

#include <tenon/plugin.h>

#include <array>
#include <tenon/tensor.hpp>

namespace tenon::core {

/// Where a derivative is taken. It has only the values that the Partial uses, in one dtype, and the
/// operand that the gradient is for is a tensor.
struct Point {
  const Tensor& gradient;
  Operand x;
  Operand y;
  const Tensor& result;
};

enum Uses : unsigned { uses_nothing = 0, uses_x = 1, uses_y = 2, uses_both = 3, uses_result = 4 };

/// The gradient for one operand.
struct Partial {
  unsigned uses = uses_nothing;
  Tensor (*at)(const Point& point) = nullptr;  ///< Null, or a result of nothing, means zero.
};

struct Derivative {
  tenon_op op;
  std::array<Partial, 2> partials;
};

/// For TENON_OP_INPUT or a row of the op table. Null if none has been written.
const Derivative* derivative_of(tenon_op op);

/// For `x * x`, as an op of one operand.
extern const Derivative derivative_of_square;
/// For clip's maximum and minimum, which leave a value at the bound all of its gradient.
extern const Derivative derivative_of_lower_bound;
extern const Derivative derivative_of_upper_bound;

}  // namespace tenon::core
