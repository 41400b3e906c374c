// Products of vectors, matrices and tensors, as NumPy defines them, in the promoted type. Lengths
// that do not fit are a ShapeError.
#pragma once

#include <tenon/export.h>

#include <cstdint>
#include <tenon/tensor.hpp>
#include <vector>

namespace tenon {

/// Sums over a's last axis and b's last but one, or its only one. With a 0-d tensor, `a * b`.
TENON_API Tensor dot(const Tensor& a, const Tensor& b);
/// Sums over the last axis of each. With a 0-d tensor, `a * b`.
TENON_API Tensor inner(const Tensor& a, const Tensor& b);
/// The sum of conj(a) b over all elements, in row-major order.
TENON_API Tensor vdot(const Tensor& a, const Tensor& b);
/// The sum of conj(a) b along one axis of each. The others broadcast.
TENON_API Tensor vecdot(const Tensor& a, const Tensor& b, std::int64_t axis = -1);

/// Matrices (..., m, n) times vectors (..., n). The batches broadcast.
TENON_API Tensor matvec(const Tensor& matrices, const Tensor& vectors);
/// The conjugates of vectors (..., m) times matrices (..., m, n).
TENON_API Tensor vecmat(const Tensor& vectors, const Tensor& matrices);

/// Sums over a's last `count` axes and b's first. The result has a's other axes, then b's.
TENON_API Tensor tensordot(const Tensor& a, const Tensor& b, std::int64_t count = 2);
/// The same over the axes that two lists pair.
TENON_API Tensor tensordot(const Tensor& a, const Tensor& b, const Axes& a_axes,
                           const Axes& b_axes);

/// The product of two or more matrices, in the cheapest order. The first and the last may be
/// vectors.
TENON_API Tensor multi_dot(const std::vector<Tensor>& matrices);

/// The matrix of a[i] b[j], over the flattened tensors.
TENON_API Tensor outer(const Tensor& a, const Tensor& b);
/// The Kronecker product: a block b * a[i] for each element of a.
TENON_API Tensor kron(const Tensor& a, const Tensor& b);

/// The cross products of vectors of length 3 along an axis. The others broadcast.
TENON_API Tensor cross(const Tensor& a, const Tensor& b, std::int64_t axis = -1);
/// The same with an axis for each operand, and one for the result.
TENON_API Tensor cross(const Tensor& a, const Tensor& b, std::int64_t a_axis, std::int64_t b_axis,
                       std::int64_t result_axis);

}  // namespace tenon
