// More views, and the ways to cut a tensor into views.
//
// Axes may be negative, from the end. One out of range, or given twice, is an AxisError.
#pragma once

#include <tenon/export.h>

#include <tenon/tensor.hpp>
#include <vector>

namespace tenon {

/// As `reshape`, but never a copy: throws ValueError where the strides allow no view.
TENON_API Tensor reshape_view(const Tensor& x, const Shape& shape);
/// The elements in row-major order, on one axis: a view if x is contiguous, and otherwise a copy.
TENON_API Tensor ravel(const Tensor& x);
/// The same, always as a copy.
TENON_API Tensor flatten(const Tensor& x);
/// x itself if it is contiguous, and otherwise a copy. It has at least one axis.
TENON_API Tensor ascontiguousarray(const Tensor& x);

/// With axes of length 1 added: (n) gives (1, n) and (1, n, 1), and (m, n) gives (m, n, 1).
TENON_API Tensor atleast_1d(const Tensor& x);
TENON_API Tensor atleast_2d(const Tensor& x);
TENON_API Tensor atleast_3d(const Tensor& x);

/// With each axis of `source` at its place in `destination`, and the others in their order.
TENON_API Tensor moveaxis(const Tensor& x, const Axes& source, const Axes& destination);
/// Reversed along axis 1, and along axis 0.
TENON_API Tensor fliplr(const Tensor& x);
TENON_API Tensor flipud(const Tensor& x);
/// Turned by `k` right angles, from the first of two axes towards the second.
TENON_API Tensor rot90(const Tensor& x, std::int64_t k = 1, const Axes& axes = {0, 1});

/// The shape that all broadcast to. Throws ShapeError.
TENON_API Shape broadcast_shapes(const std::vector<Shape>& shapes);
/// Each in that shape. One that did not have it already is read-only.
TENON_API std::vector<Tensor> broadcast_arrays(const std::vector<Tensor>& tensors);

/// One view for each position of an axis, without that axis.
TENON_API std::vector<Tensor> unstack(const Tensor& x, std::int64_t axis = 0);
/// `sections` views of one length. Throws ValueError unless that count divides the axis.
TENON_API std::vector<Tensor> split(const Tensor& x, std::int64_t sections, std::int64_t axis = 0);
/// The same for any count: the first ones are longer by 1.
TENON_API std::vector<Tensor> array_split(const Tensor& x, std::int64_t sections,
                                          std::int64_t axis = 0);
/// The slices `:cuts[0]`, `cuts[0]:cuts[1]`, ..., `cuts[-1]:` of an axis.
TENON_API std::vector<Tensor> split_at(const Tensor& x, const Shape& cuts, std::int64_t axis = 0);

/// Every window of the given lengths along `axes` (by default all), which may repeat. Each of those
/// axes shrinks by its window's length less 1, and the windows' axes come last. Read-only. Throws
/// ValueError for a window that is negative or longer than its axis.
TENON_API Tensor sliding_window_view(const Tensor& x, const Shape& window, const Axes& axes = {});

/// From x's first element, with any shape and strides, which are in elements. Throws ValueError if
/// that reaches outside x's storage. It is read-only unless its elements are sure to be distinct.
TENON_API Tensor as_strided(const Tensor& x, const Shape& shape, const Shape& strides);

/// The same bytes as another dtype. If that has another size, the last axis must be contiguous,
/// and its length changes to suit. Throws ValueError if the elements would not be whole and
/// aligned, and DTypeError for a view to or from bool, whose bytes must stay 0 or 1, other than a
/// read-only one of bools as integers.
TENON_API Tensor reinterpret(const Tensor& x, DType dtype);

}  // namespace tenon
