// Any tensor indices, as one `take` or `put`.
#pragma once

#include "ops/index/subscript.hpp"
#include "routing/request.hpp"

namespace tenon::core {

/// `take(source, indices, axis)` gives the elements of a subscript, in its shape.
struct Lookup {
  Tensor source;  ///< A view, never a copy.
  Tensor indices;
  int axis = 0;
};

/// The subscript has at least one tensor. Throws IndexError.
Lookup lookup_for(const Request& request, const Subscript& subscript);

}  // namespace tenon::core
