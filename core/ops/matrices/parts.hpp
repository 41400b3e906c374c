// Small steps that the compositions of linear algebra share.
#pragma once

#include <tenon/creation.hpp>
#include <tenon/elementwise.hpp>
#include <tenon/views.hpp>

#include "ops/checks.hpp"
#include "ops/promotion.hpp"

namespace tenon::core {

/// Without a copy of what is real.
inline Tensor conjugated(const Tensor& x) { return is_complex(x.dtype()) ? conj(x) : x; }

inline Tensor squared_magnitude(const Tensor& x) {
  return is_complex(x.dtype()) ? square(real_part(x)) + square(imag_part(x)) : square(x);
}

/// In the type that the decompositions compute in.
inline Tensor widened(const Tensor& x) { return asarray(x, working_dtype(x.dtype())); }

/// The axes below `rank` that are not among `axes`, in their order.
inline Shape other_axes(const Shape& axes, std::size_t rank) {
  const std::uint32_t taken = axis_set(axes);
  Shape others;
  for (std::size_t axis = 0; axis < rank; ++axis) {
    if (!contains(taken, axis)) {
      others.push_back(static_cast<std::int64_t>(axis));
    }
  }
  return others;
}

/// A view with the given axes, which have been checked, at the end.
inline Tensor with_axes_last(const Tensor& x, const Shape& axes) {
  if (axes.size() == 1 && axes[0] == x.rank() - 1) {
    return x;
  }
  return transpose(x, joined(other_axes(axes, x.rank()), axes));
}

}  // namespace tenon::core
