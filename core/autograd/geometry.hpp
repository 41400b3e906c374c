// How one view of a storage lies within another.
#pragma once

#include <optional>

#include "tensor/internal.hpp"

namespace tenon::core {

/// The view, with no storage, that picks the same elements from a contiguous copy of `whole` as
/// `part` does from `whole` itself. Nothing if no strides do that, or if `whole` repeats elements.
/// The two dtypes have the same real type.
std::optional<View> place_within(const View& whole, const View& part);

/// That place of a contiguous tensor.
Tensor at_place(const Tensor& whole, const View& place);

/// Nothing if the view is sure to have no element twice. Otherwise a short axis that is to blame.
std::optional<int> repeating_axis(const View& view);

/// From the longest stride to the shortest.
Shape axes_by_stride(const View& view);

}  // namespace tenon::core
