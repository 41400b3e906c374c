#pragma once

#include <tenon/reductions.hpp>

namespace tenon::core {

/// The sum of the squared magnitudes.
Tensor sum_of_squares(const Tensor& x, const Axes& axes, bool keepdims);

}  // namespace tenon::core
