// The part of NumPy's indexing that needs no values: integers, slices, newaxis and ellipsis.
#pragma once

#include <span>
#include <tenon/tensor.hpp>

#include "support/small_vector.hpp"

namespace tenon::core {

/// `x[indices]`, with the tensors among the indices yet to be applied.
struct Subscript {
  /// The axes that the tensors index are whole, and lie side by side from `place`, which is where
  /// NumPy puts the axes that they give. A 0-d mask has a new axis of length 1.
  Tensor view;
  SmallVector<const Tensor*, 4> tensors;  ///< Borrowed from the indices.
  int place = 0;
  bool has_ellipsis = false;
};

/// Throws IndexError.
Subscript subscript_of(const Tensor& x, std::span<const Index> indices);

}  // namespace tenon::core
