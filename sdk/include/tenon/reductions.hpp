// Reductions and running totals: `sum(x)`, `sum(x, 0)`, `sum(x, {0, 2}, true)`.
//
// `keepdims` leaves the reduced axes in place with length 1. An axis out of range, or given twice,
// is an AxisError.
#pragma once

#include <tenon/export.h>

#include <optional>
#include <tenon/tensor.hpp>

namespace tenon {

/// Pairwise or better along every axis. Unless a dtype is given, bool and integers go to 64 bits.
TENON_API Tensor sum(const Tensor& x, const Axes& axes = {}, bool keepdims = false,
                     std::optional<DType> dtype = {});
TENON_API Tensor prod(const Tensor& x, const Axes& axes = {}, bool keepdims = false,
                      std::optional<DType> dtype = {});

/// NaN wins. Over an axis of length 0 these four throw ShapeError.
TENON_API Tensor min(const Tensor& x, const Axes& axes = {}, bool keepdims = false);
TENON_API Tensor max(const Tensor& x, const Axes& axes = {}, bool keepdims = false);
/// The int64 position of the first extreme, row-major among the reduced axes.
TENON_API Tensor argmin(const Tensor& x, const Axes& axes = {}, bool keepdims = false);
TENON_API Tensor argmax(const Tensor& x, const Axes& axes = {}, bool keepdims = false);

TENON_API Tensor any(const Tensor& x, const Axes& axes = {}, bool keepdims = false);
TENON_API Tensor all(const Tensor& x, const Axes& axes = {}, bool keepdims = false);

/// float64 for bool and integers. NaN over an axis of length 0.
TENON_API Tensor mean(const Tensor& x, const Axes& axes = {}, bool keepdims = false);
/// The sum of |x - mean|^2 over `count - correction` (NumPy's ddof), in two passes. Always real.
TENON_API Tensor var(const Tensor& x, const Axes& axes = {}, bool keepdims = false,
                     double correction = 0);
/// Call it as `tenon::std`: alone, the name is also a namespace's.
TENON_API Tensor std(const Tensor& x, const Axes& axes = {}, bool keepdims = false,
                     double correction = 0);

/// Along one axis; without one, over the flattened tensor. Types are as for `sum`.
TENON_API Tensor cumsum(const Tensor& x, std::optional<std::int64_t> axis = {},
                        std::optional<DType> dtype = {});
TENON_API Tensor cumprod(const Tensor& x, std::optional<std::int64_t> axis = {},
                         std::optional<DType> dtype = {});

}  // namespace tenon
