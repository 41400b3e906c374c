// Writing to some elements of a tensor, beyond `Tensor::set` and `put`.
//
// Values are broadcast and converted, and may overlap the target. If an index is out of range, that
// is an IndexError, and nothing is written.
#pragma once

#include <tenon/export.h>

#include <initializer_list>
#include <span>
#include <tenon/tensor.hpp>

namespace tenon {

/// Adds `values` to `x[indices]`, once for each time that an element is picked: NumPy's `add.at`.
TENON_API void add_at(const Tensor& x, std::span<const Index> indices, Operand values);
TENON_API void add_at(const Tensor& x, std::initializer_list<Index> indices, Operand values);

/// Writes to the elements that `take_along_axis` would give. Where one repeats, the last stays.
TENON_API void put_along_axis(const Tensor& x, const Tensor& indices, Operand values,
                              std::int64_t axis = -1);

/// Writes to x[i, i, ...]. The values are flattened, and repeated or cut to the diagonal's length.
/// Throws ShapeError for fewer than two axes, or more than two that differ in length.
TENON_API void fill_diagonal(const Tensor& x, Operand values);

/// Writes the elements of `source` for which `condition` holds. Throws DTypeError if that would
/// lower their kind (complex to float, float to integer).
TENON_API void copyto(const Tensor& x, Operand source, Operand condition = true);

}  // namespace tenon
