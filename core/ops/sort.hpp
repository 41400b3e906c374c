// Sorting no more than is needed.
#pragma once

#include <string_view>
#include <tenon/tensor.hpp>

namespace tenon::core {

/// As `sort`, or with `indices` as `argsort`, but sure to be right only at `places` of each line.
/// Those are in range and not negative.
Tensor sorted_at(std::string_view op, const Tensor& x, Shape places, std::int64_t axis,
                 bool indices = false);

}  // namespace tenon::core
