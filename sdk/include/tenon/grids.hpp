// Tensors of coordinates and positions. Positions are int64.
#pragma once

#include <tenon/export.h>

#include <optional>
#include <tenon/tensor.hpp>
#include <vector>

namespace tenon {

/// `xy` exchanges the first two axes of a grid, as for an image; `ij` keeps them in order.
enum class GridOrder { xy, ij };

/// For each tensor, flattened, its value at every point of the grid that they span. If `sparse`,
/// each has length 1 along the others' axes.
TENON_API std::vector<Tensor> meshgrid(const std::vector<Tensor>& coordinates,
                                       GridOrder order = GridOrder::xy, bool sparse = false);
/// Indices that pick every combination of some vectors of positions, or masks: NumPy's `ix_`.
TENON_API std::vector<Tensor> cross_indices(const std::vector<Tensor>& vectors);
/// NumPy's `indices`: element [k, i0, i1, ...] is ik.
TENON_API Tensor grid_indices(const Shape& shape, DType dtype = int64);

/// What becomes of a position outside its axis: an error, its remainder, or the nearest end.
enum class OutOfRange { raise, wrap, clip };

/// The positions along each axis of `shape` for row-major ones. Throws ValueError for one that is
/// negative or too large.
TENON_API std::vector<Tensor> unravel_index(const Tensor& positions, const Shape& shape);
/// The inverse of that.
TENON_API Tensor ravel_multi_index(const std::vector<Tensor>& positions, const Shape& shape,
                                   OutOfRange mode = OutOfRange::raise);

/// Ones on and below the k-th diagonal above the main one. Square unless `columns` is given.
TENON_API Tensor tri(std::int64_t rows, std::optional<std::int64_t> columns = {},
                     std::int64_t k = 0, DType dtype = float64);
/// The rows and the columns of the elements that `tril` and `triu` keep.
TENON_API std::vector<Tensor> tril_indices(std::int64_t rows, std::int64_t k = 0,
                                           std::optional<std::int64_t> columns = {});
TENON_API std::vector<Tensor> triu_indices(std::int64_t rows, std::int64_t k = 0,
                                           std::optional<std::int64_t> columns = {});

/// `base` to the power of each value of `linspace`.
TENON_API Tensor logspace(Scalar start, Scalar stop, std::int64_t count = 50, bool endpoint = true,
                          double base = 10, std::optional<DType> dtype = {});
/// `count` values in a constant ratio, from exactly `start` to exactly `stop` if `endpoint`. Throws
/// ValueError if either is 0.
TENON_API Tensor geomspace(Scalar start, Scalar stop, std::int64_t count = 50, bool endpoint = true,
                           std::optional<DType> dtype = {});

}  // namespace tenon
