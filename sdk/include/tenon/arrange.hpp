// Joining, picking and ordering elements.
#pragma once

#include <tenon/export.h>

#include <concepts>
#include <optional>
#include <tenon/tensor.hpp>
#include <vector>

namespace tenon {

/// Joins along an existing axis, in the promoted type. Throws ShapeError if the others differ.
TENON_API Tensor concatenate(const std::vector<Tensor>& tensors, std::int64_t axis = 0);
/// Joins tensors of one shape along a new axis.
TENON_API Tensor stack(const std::vector<Tensor>& tensors, std::int64_t axis = 0);

// Indices are integers, negative from the end. One out of range is an IndexError, and then nothing
// is written.

/// The slices at `indices` along an axis, whose place the indices' shape takes. Without an axis,
/// the elements at those row-major positions.
TENON_API Tensor take(const Tensor& x, const Tensor& indices,
                      std::optional<std::int64_t> axis = {});
/// Writes `values`, broadcast and converted, to the elements that `take` would give. Where an index
/// repeats, the last value stays; with `accumulate`, all are added to what was there.
TENON_API void put(const Tensor& x, const Tensor& indices, Operand values,
                   std::optional<std::int64_t> axis = {}, bool accumulate = false);

/// One element for each index: `indices` has x's rank, and the other axes broadcast.
TENON_API Tensor take_along_axis(const Tensor& x, const Tensor& indices, std::int64_t axis = -1);

/// Stable in both directions. NaN is the greatest; complex numbers go by their real part first.
TENON_API Tensor sort(const Tensor& x, std::int64_t axis = -1, bool descending = false);
/// The int64 positions that sort x.
TENON_API Tensor argsort(const Tensor& x, std::int64_t axis = -1, bool descending = false);

// `sort(x, true)` would sort along axis 1.
void sort(const Tensor& x, std::same_as<bool> auto descending) = delete;
void argsort(const Tensor& x, std::same_as<bool> auto descending) = delete;

}  // namespace tenon
