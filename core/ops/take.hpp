// The kernels behind take and put, for arguments that have been checked.
#pragma once

#include "routing/request.hpp"

namespace tenon::core {

// `positions` is int64 and in range. It has the shape of the source or target, except along `axis`.

Tensor gather(const Request& request, const Tensor& source, const Tensor& positions, int axis);

/// `values` has the positions' shape and the target's dtype.
void scatter(const Request& request, const Tensor& target, const Tensor& positions,
             const Tensor& values, int axis, bool accumulate);

}  // namespace tenon::core
