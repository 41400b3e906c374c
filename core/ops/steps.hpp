// Making steps from a user's operands.
#pragma once

#include <initializer_list>
#include <span>
#include <string_view>

#include "fusion/fusion.hpp"

namespace tenon::core {

Request request_for(std::string_view op, std::span<const Operand> operands,
                    const Tensor* out = nullptr);

/// Adds an operand, converted to `dtype`, and widens the step's shape to fit it.
void add_term(const Request& request, Step& step, const Operand& operand, DType dtype);

/// The operand as `dtype`: a copy, a cast, or with a scalar a fill.
Step conversion(const Request& request, const Operand& operand, DType dtype);

/// The step's value as a new tensor; or if there is an `out`, written to that, with nothing
/// returned.
Tensor deliver(const Request& request, Step& step, const Tensor* out);

/// The operands as a list, for their last use.
template <class... Operands>
std::array<Operand, sizeof...(Operands)> passed_on(const Operands&... operands) {
  return {Internal::pass_on(operands)...};
}

/// A new tensor of one value.
Tensor filled(const Request& request, const Shape& shape, const Scalar& value, DType dtype);

/// 0, 1, 2, ... in row-major order, as int64. Deferred if it is large, so that it is never stored.
Tensor positions(const Request& request, const Shape& shape);

/// The same tensor, no longer deferred, so that an error in making it comes from the call itself.
Tensor computed(Tensor x);

}  // namespace tenon::core
