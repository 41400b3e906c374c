// Other ways to look at the same elements. Writing through a view changes the tensor it came from.
//
// Axes may be negative, from the end. One out of range, or given twice, is an AxisError.
#pragma once

#include <tenon/export.h>

#include <tenon/tensor.hpp>

namespace tenon {

/// The elements in row-major order, in a shape that may have one -1. A view where the strides allow
/// it, and otherwise a copy. Throws ShapeError if the counts differ.
TENON_API Tensor reshape(const Tensor& x, const Shape& shape);

/// The axes in the given order; by default reversed.
TENON_API Tensor transpose(const Tensor& x, const Axes& axes = {});
TENON_API Tensor swapaxes(const Tensor& x, std::int64_t first, std::int64_t second);

/// Reversed along the given axes; by default all.
TENON_API Tensor flip(const Tensor& x, const Axes& axes = {});

/// Read-only, since elements repeat. Throws ShapeError.
TENON_API Tensor broadcast_to(const Tensor& x, const Shape& shape);
TENON_API Shape broadcast_shapes(const Shape& a, const Shape& b);

/// Without the given axes, which must have length 1; by default all such.
TENON_API Tensor squeeze(const Tensor& x, const Axes& axes = {});

/// With axes of length 1 at the given places in the result; by default first.
TENON_API Tensor expand_dims(const Tensor& x, const Axes& axes = 0);

/// The elements [i, i + offset] of two axes, which give way to a new last one.
TENON_API Tensor diagonal(const Tensor& x, std::int64_t offset = 0, std::int64_t first = 0,
                          std::int64_t second = 1);

/// The parts of a complex tensor. For any other, x itself and read-only zeros.
TENON_API Tensor real(const Tensor& x);
TENON_API Tensor imag(const Tensor& x);

}  // namespace tenon
