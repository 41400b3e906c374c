#pragma once

#include <tenon/tensor.hpp>

namespace tenon::core {

/// For a leaf that is about to be moved or converted. It loses its gradient and requires none, and
/// a pass through a graph that it was in is an error, unless it was frozen.
void abandon_leaf(const Tensor& tensor);

}  // namespace tenon::core
