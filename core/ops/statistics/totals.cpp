// Further reductions, and the array API's running totals.
#include <algorithm>
#include <tenon/arrange.hpp>
#include <tenon/elementwise.hpp>
#include <tenon/reductions.hpp>
#include <tenon/statistics.hpp>
#include <tenon/views.hpp>

#include "ops/checks.hpp"
#include "ops/math/composing.hpp"

namespace tenon {
namespace core {
namespace {

Tensor running_total(std::string_view op, bool is_sum, const Tensor& x,
                     std::optional<std::int64_t> axis, std::optional<DType> dtype,
                     bool include_initial) {
  const Composing call(op, TENON_SLOT_SCAN, {&x});
  if (!axis && x.rank() > 1) {
    fail<ValueError>("{}: expected an axis for shape {}", call.op(), x.shape());
  }
  const int place = checked_axis(call.op(), axis.value_or(0), std::max(x.rank(), 1));
  Tensor totals = is_sum ? cumsum(x, place, dtype) : cumprod(x, place, dtype);
  if (!include_initial) {
    return totals;
  }
  Shape shape = totals.shape();
  shape[place] = 1;
  return concatenate({full(shape, is_sum ? 0 : 1, totals.dtype()), totals}, place);
}

/// Weights for some axes, in their order, as a tensor that broadcasts to `shape`.
Tensor spread_weights(std::string_view op, const Tensor& weights, const Shape& shape,
                      const Axes& axes) {
  if (weights.shape() == shape) {
    return weights;
  }
  const Shape listed = checked_axes(op, axes, shape.size());
  Shape expected;
  Shape spread = Shape::filled(shape.size(), 1);
  Shape order;
  for (const std::int64_t axis : listed) {
    order.push_back(std::ssize(expected));
    expected.push_back(shape[axis]);
    spread[axis] = shape[axis];
  }
  if (weights.shape() != expected) {
    fail<ShapeError>("{}: expected weights of shape {}, got {}", op, expected, weights.shape());
  }
  std::ranges::sort(order, {}, [&](std::int64_t place) { return listed[place]; });
  return reshape(transpose(weights, order), spread);
}

}  // namespace
}  // namespace core

using core::Composing;

Tensor ptp(const Tensor& x, const Axes& axes, bool keepdims) {
  const Composing call("ptp", TENON_SLOT_REDUCE, {&x});
  return max(x, axes, keepdims) - min(x, axes, keepdims);
}

Tensor logsumexp(const Tensor& x, const Axes& axes, bool keepdims) {
  const Composing call("logsumexp", TENON_SLOT_REDUCE, {&x});
  const DType dtype = core::inexact_dtype(call.real(x.dtype()));
  const Tensor wide = asarray(x, core::working_dtype(dtype));
  if (x.numel() == 0) {
    return asarray(log(sum(wide, axes, keepdims)), dtype);
  }
  // The result does not depend on the shift, so no gradient goes through it.
  const Tensor peak = max(wide.detach(), axes, true);
  const Tensor shift = where(isfinite(peak), peak, 0);
  const Tensor total = sum(exp(wide - shift), axes, keepdims);
  return asarray(log(total) + reshape(shift, total.shape()), dtype);
}

Tensor cumulative_sum(const Tensor& x, std::optional<std::int64_t> axis, std::optional<DType> dtype,
                      bool include_initial) {
  return core::running_total("cumulative_sum", true, x, axis, dtype, include_initial);
}

Tensor cumulative_prod(const Tensor& x, std::optional<std::int64_t> axis,
                       std::optional<DType> dtype, bool include_initial) {
  return core::running_total("cumulative_prod", false, x, axis, dtype, include_initial);
}

AverageResult average(const Tensor& x, const Axes& axes, const std::optional<Tensor>& weights,
                      bool keepdims) {
  const Composing call("average", TENON_SLOT_REDUCE, {&x, core::given(weights)});
  if (!weights) {
    const Tensor result = mean(x, axes, keepdims);
    const std::int64_t each = x.numel() / std::max<std::int64_t>(result.numel(), 1);
    return {result, broadcast_to(full({}, each, result.dtype()), result.shape())};
  }
  const DType dtype = promote_types(core::inexact_dtype(x.dtype()), weights->dtype());
  const Tensor spread = asarray(core::spread_weights(call.op(), *weights, x.shape(), axes),
                                core::working_dtype(dtype));
  const Tensor total = sum(spread, axes, keepdims);
  const Tensor result = asarray(sum(x * spread, axes, keepdims) / total, dtype);
  return {result, broadcast_to(asarray(total, dtype), result.shape())};
}

}  // namespace tenon
