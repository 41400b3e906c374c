// Masks, by way of the `repeat` kernel.
#pragma once

#include "routing/request.hpp"

namespace tenon::core {

/// `x[mask]` for a mask of x's shape. Holds nothing if the backend has no kernel for that.
Tensor masked(const Request& request, const Tensor& x, const Tensor& mask);

}  // namespace tenon::core
