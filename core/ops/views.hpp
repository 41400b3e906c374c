// Rearranging a View, for arguments that have been checked.
#pragma once

#include <optional>

#include "tensor/view.hpp"

namespace tenon::core {

/// Empty if the strides do not allow it.
std::optional<View> reshaped(const View& view, const Shape& shape);

/// The axes in `order`. One that is left out stays at its position 0.
View permuted(const View& view, const Shape& order);

/// `length` positions of one axis, from `start`.
View narrowed(View view, int axis, std::int64_t start, std::int64_t length);

}  // namespace tenon::core
