#pragma once

#include <initializer_list>
#include <optional>

#include "ops/checks.hpp"
#include "ops/math/composing.hpp"

namespace tenon::core {

/// The shape of a draw with these parameters, which are real.
inline Shape drawn_shape(const Composing& call, const std::optional<Shape>& shape,
                         std::initializer_list<Operand> parameters) {
  Shape own;
  for (const Operand& parameter : parameters) {
    call.real(dtype_of_all(parameter));
    if (parameter.tensor() != nullptr) {
      broadcast_with(call.op(), own, parameter.tensor()->shape());
    }
  }
  if (shape) {
    checked_bytes(call.op(), *shape, float64);
    check_broadcasts(call.op(), own, *shape);
  }
  return shape.value_or(own);
}

}  // namespace tenon::core
