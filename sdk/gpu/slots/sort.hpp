// A stable merge sort of the lines of a tensor.
#pragma once

#include <memory>

#include "gpu/device.hpp"
#include "gpu/scratch.hpp"

namespace tenon::gpu {

/// Both are (lines, length), with the lines in row-major order of the other axes.
struct Sorted {
  std::unique_ptr<Scratch> keys;   ///< Unsigned numbers of 1, 2 or 4 words, ordered as the values.
  std::unique_ptr<Scratch> order;  ///< uint32: where in its line each came from.
};

enum class SortKey {
  ascending,
  descending,
  position,  ///< x holds int64 positions, and each is its own key.
};

Sorted sort_lines(Device& device, const tenon_view& x, int axis, SortKey how);

/// Strides that lead from a position in `view` to the start of its line in a `Sorted`.
Sizes sorted_line_strides(const tenon_view& view, int axis);

}  // namespace tenon::gpu
