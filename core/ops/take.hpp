// What is behind take and put.
#pragma once

#include "routing/request.hpp"

namespace tenon::core {

// `take` and `put` as parts of a request, along an axis that x has. They check the indices.

Tensor take_along(const Request& request, const Tensor& x, const Tensor& indices, int axis);
void put_along(const Request& request, const Tensor& x, const Tensor& indices,
               const Operand& values, int axis, bool accumulate);

// `positions` is int64 and in range. It has the shape of the source or target, except along `axis`.

Tensor gather(const Request& request, const Tensor& source, const Tensor& positions, int axis);

/// `values` has the positions' shape and the target's dtype.
void scatter(const Request& request, const Tensor& target, const Tensor& positions,
             const Tensor& values, int axis, bool accumulate);

}  // namespace tenon::core
