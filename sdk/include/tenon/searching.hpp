// Finding elements, by value or by a condition. Positions are int64.
//
// Where the size of a result depends on values, the call waits for one number from the device.
#pragma once

#include <tenon/export.h>

#include <optional>
#include <tenon/spare.hpp>
#include <tenon/tensor.hpp>
#include <vector>

namespace tenon {

/// How many elements are not zero, over some axes; by default all.
TENON_API Tensor count_nonzero(const Tensor& x, const Axes& axes = {}, bool keepdims = false);
/// The row-major positions of the elements that are not zero, in order.
TENON_API Tensor flatnonzero(const Tensor& x);
/// Their positions along each axis. Throws ShapeError for a 0-d tensor.
TENON_API std::vector<Tensor> nonzero(const Tensor& x);
/// The same as one matrix, with a row for each element.
TENON_API Tensor argwhere(const Tensor& x);

/// The slices along an axis for which a vector is not zero; without an axis, the elements.
TENON_API Tensor compress(const Tensor& condition, const Tensor& x,
                          std::optional<std::int64_t> axis = {});
/// For each element, the choice that goes with the first condition that holds. All broadcast.
TENON_API Tensor select(const std::vector<Tensor>& conditions, const std::vector<Operand>& choices,
                        Operand otherwise = 0);
/// Whether shapes and elements are the same.
TENON_API bool array_equal(const Tensor& x, const Tensor& y, bool equal_nan = false);

/// Which end of a run of equal elements.
enum class Side { left, right };

/// For each value, where it would go in a vector that is in `sort`'s order.
TENON_API Tensor searchsorted(const Tensor& sorted, const Tensor& values, Side side = Side::left);
/// For each element, the number of its bin among rising or falling edges. A bin includes its lower
/// edge, or its upper one if `right`. Throws ValueError for edges in neither order.
TENON_API Tensor digitize(const Tensor& x, const Tensor& edges, bool right = false);

/// The positions that sort by the last key, then by the one before it, and so on. The keys have
/// one shape.
TENON_API Tensor lexsort(const std::vector<Tensor>& keys, std::int64_t axis = -1);
/// With the elements at the positions `kth` where `sort` puts them, none greater before them and
/// none less after. Throws ValueError for a position out of range.
TENON_API Tensor partition(const Tensor& x, const Shape& kth, std::int64_t axis = -1);
/// The positions that do that.
TENON_API Tensor argpartition(const Tensor& x, const Shape& kth, std::int64_t axis = -1);

/// For each element, whether it equals one of `candidates`; with `invert`, whether it equals none.
TENON_API Tensor isin(const Tensor& x, const Tensor& candidates, bool invert = false);

struct UniqueOptions {
  bool indices = false;  ///< These three ask for the members of UniqueResult.
  bool inverse = false;
  bool counts = false;
  bool equal_nan = true;                  ///< All NaNs are one value. Not so in slices.
  std::optional<std::int64_t> axis = {};  ///< Compares the slices along it, not the elements.
  Spare spare = {};
};

/// A member that was not asked for holds nothing.
struct UniqueResult {
  Tensor values;   ///< Sorted.
  Tensor indices;  ///< Where each first occurs.
  Tensor inverse;  ///< For each element or slice of x, its place among the values.
  Tensor counts;   ///< How often each occurs.
};

/// The distinct elements: `unique(x).values`, `unique(x, {.counts = true})`.
TENON_API UniqueResult unique(const Tensor& x, const UniqueOptions& options = {});

}  // namespace tenon
