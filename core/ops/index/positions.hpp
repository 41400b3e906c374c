// Working with tensors of positions.
#pragma once

#include <utility>

#include "ops/views.hpp"
#include "routing/request.hpp"

namespace tenon::core {

/// A view of `length` positions of one axis, from `start`.
inline Tensor stretch_of(const Tensor& x, int axis, std::int64_t start, std::int64_t length) {
  return view_of(x, narrowed(data(x), axis, start, length));
}

/// x's elements in row-major order: x itself, a view or a copy.
Tensor as_vector(const Tensor& x);

/// A view of x with `count` more axes of length 1 at the end.
Tensor with_trailing_axes(const Tensor& x, std::size_t count);

/// As int64, with the greatest that it has for any larger uint64. Throws DTypeError unless they are
/// integers, or there are none.
Tensor wide_integers(std::string_view op, const Tensor& integers);

/// The least and the greatest of an int64 tensor that is not empty.
std::pair<std::int64_t, std::int64_t> least_and_greatest(const Tensor& integers);

/// Whether they are int64, at hand, and from 0 to `last`, so that a kernel takes them as they are.
bool are_plain_positions(const Tensor& indices, std::int64_t last);

/// Indices into an axis of length `size`, as int64 that are not negative. With `allows_end`, `size`
/// is one too. Throws IndexError.
Tensor positions_within(std::string_view op, const Tensor& indices, std::int64_t size,
                        bool allows_end = false);

// `take` and `put` for vectors, at int64 positions that are known to be in range and not negative.
// They read nothing back.

/// The result has the shape of `positions`.
Tensor take_unchecked(const Request& request, const Tensor& x, const Tensor& positions);
/// `values` have x's dtype and broadcast to the vector `positions`. Neither overlaps x.
void put_unchecked(const Request& request, const Tensor& x, const Tensor& positions,
                   const Tensor& values, bool accumulate = false);

}  // namespace tenon::core
