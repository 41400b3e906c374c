// A result whose operands are all transposed alike is transposed too, so that no pass transposes.
#pragma once

#include "fusion/step.hpp"
#include "tensor/view.hpp"

namespace tenon::core {

/// The view's axes, from the widest stride to the narrowest. Those of length 1 come first.
Shape nesting_of(const View& view);

/// Gives a new, dense `result` the order of axes that the step's full-sized operands agree on.
void follow_operands(const Step& step, View& result);

/// The view with its axes in that order.
View reordered(const View& view, const Shape& axes);

}  // namespace tenon::core
