// Sums of conj(a) b from the real products of the parts, which need no copy of conj(a).
#pragma once

#include "routing/request.hpp"

namespace tenon::core {

/// Along the last axis. Holds nothing if the caller has to compose it: this is for complex operands
/// of one shape, with contiguous rows in the host's memory, and records no gradient.
Tensor conjugate_dots(const Request& request, const Tensor& a, const Tensor& b);

}  // namespace tenon::core
