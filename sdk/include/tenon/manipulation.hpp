// New tensors from the elements of others: joined, repeated, shifted, padded or left out.
//
// Axes may be negative, from the end. Where an axis is optional, a function without one works on
// the flattened tensor. Tensors that are joined are promoted to one type.
#pragma once

#include <tenon/export.h>

#include <optional>
#include <tenon/tensor.hpp>
#include <vector>

namespace tenon {

/// Joined along axis 1, or along axis 0 if they have no other.
TENON_API Tensor hstack(const std::vector<Tensor>& tensors);
/// Joined along axis 0 after `atleast_2d`, and along axis 2 after `atleast_3d`.
TENON_API Tensor vstack(const std::vector<Tensor>& tensors);
TENON_API Tensor dstack(const std::vector<Tensor>& tensors);
/// Joined along axis 1, with a vector as a column.
TENON_API Tensor column_stack(const std::vector<Tensor>& tensors);
/// x, and then `values`.
TENON_API Tensor append(const Tensor& x, const Tensor& values,
                        std::optional<std::int64_t> axis = {});

/// With `values`, broadcast and converted, before the given positions of an axis, which may equal
/// its length. Before a single position go as many slices as `values` has. Throws IndexError.
TENON_API Tensor insert(const Tensor& x, const Tensor& positions, const Tensor& values,
                        std::optional<std::int64_t> axis = {});
/// NumPy's `delete`: without the slices that an integer, a Slice, a tensor of positions or a mask
/// picks along an axis. Throws IndexError.
TENON_API Tensor erase(const Tensor& x, const Index& which, std::optional<std::int64_t> axis = {});

/// Each slice along an axis `count` times in a row. Throws ValueError for a negative count.
TENON_API Tensor repeat(const Tensor& x, std::int64_t count, std::optional<std::int64_t> axis = {});
/// The same with a count for each slice, or one for all.
TENON_API Tensor repeat(const Tensor& x, const Tensor& counts,
                        std::optional<std::int64_t> axis = {});
/// The whole tensor, repeated along each axis. The shorter of its shape and `counts` gets ones in
/// front.
TENON_API Tensor tile(const Tensor& x, const Shape& counts);
/// The elements in row-major order, cut short or repeated to fill a shape; zeros if there are none.
TENON_API Tensor resize(const Tensor& x, const Shape& shape);

/// Moved towards the end of each axis by its shift; what falls off comes back at the start. One
/// shift serves all axes, and shifts of one axis add up. Without axes, the flattened tensor is
/// rolled, and keeps its shape.
TENON_API Tensor roll(const Tensor& x, const Shape& shifts, const Axes& axes = {});

/// What surrounds 1 2 3.
enum class PadMode {
  constant,   ///< 0 0 | 1 2 3 | 0 0
  edge,       ///< 1 1 | 1 2 3 | 3 3
  reflect,    ///< 3 2 | 1 2 3 | 2 1
  symmetric,  ///< 2 1 | 1 2 3 | 3 2
  wrap,       ///< 2 3 | 1 2 3 | 1 2
};

/// The elements to add at the ends of an axis, and what they are under PadMode::constant.
struct Padding {
  std::int64_t before = 0;
  std::int64_t after = 0;
  Scalar value_before = 0;
  Scalar value_after = 0;
};

/// With one Padding for each axis, or one for all: `pad(x, {{0, 0}, {1, 2}})`. In a corner the
/// later axis wins. Throws ValueError for a negative width, or if an empty axis is to be continued.
TENON_API Tensor pad(const Tensor& x, const std::vector<Padding>& widths,
                     PadMode mode = PadMode::constant);

/// The last two axes with zeros above, and below, the k-th diagonal above the main one. A vector is
/// taken as every row of a square matrix.
TENON_API Tensor tril(const Tensor& x, std::int64_t k = 0);
TENON_API Tensor triu(const Tensor& x, std::int64_t k = 0);
/// A square matrix with the flattened x on that diagonal.
TENON_API Tensor diagflat(const Tensor& x, std::int64_t k = 0);
/// `diagflat` of a vector, and `diagonal` of a matrix.
TENON_API Tensor diag(const Tensor& x, std::int64_t k = 0);

}  // namespace tenon
