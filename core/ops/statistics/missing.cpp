// Reductions that pass over NaN, by putting something neutral in its place.
#include <tenon/elementwise.hpp>
#include <tenon/reductions.hpp>
#include <tenon/statistics.hpp>

#include "ops/math/composing.hpp"
#include "ops/squares.hpp"

namespace tenon {
namespace core {
namespace {

using Extreme = Tensor (*)(const Tensor&, const Axes&, bool);

Tensor nan_replaced(const Tensor& x, double neutral) {
  return is_inexact(x.dtype()) ? where(isnan(x), neutral, x) : x;
}

bool has_value(const Tensor& x, double value) {
  if (x.numel() == 1 && !is_complex(x.dtype())) {
    return x.item<double>() == value;
  }
  return any(x == value).item<bool>();
}

Tensor extreme_present(std::string_view op, Extreme extreme, double neutral, const Tensor& x,
                       const Axes& axes, bool keepdims) {
  const Composing call(op, TENON_SLOT_REDUCE, {&x});
  Tensor result = extreme(nan_replaced(x, neutral), axes, keepdims);
  // Only a slice that came to the neutral value may be all NaN. On a device, asking would mean
  // waiting.
  if (!is_inexact(x.dtype()) || (result.device() == "cpu" && !has_value(result, neutral))) {
    return result;
  }
  return where(all(isnan(x), axes, keepdims), not_a_number, result);
}

Tensor position_present(std::string_view op, Extreme position, double neutral, const Tensor& x,
                        const Axes& axes, bool keepdims) {
  const Composing call(op, TENON_SLOT_REDUCE, {&x});
  Tensor result = position(nan_replaced(x, neutral), axes, keepdims);
  if (is_inexact(x.dtype()) && any(all(isnan(x), axes)).item<bool>()) {
    fail<ValueError>("{}: expected an element that is not NaN in each slice", call.op());
  }
  return result;
}

Tensor count_present(const Tensor& x, const Axes& axes, bool keepdims) {
  return sum(!isnan(x), axes, keepdims, part_dtype(working_dtype(x.dtype())));
}

/// In the working type, like the next.
Tensor mean_present(const Tensor& x, const Axes& axes, bool keepdims) {
  return sum(nan_replaced(x, 0), axes, keepdims, working_dtype(x.dtype())) /
         count_present(x, axes, keepdims);
}

Tensor variance_present(const Tensor& x, const Axes& axes, bool keepdims, double correction) {
  const Tensor deviation = where(isnan(x), 0, x - mean_present(x, axes, true));
  const Tensor freedom = count_present(x, axes, keepdims) - correction;
  return where(freedom > 0, sum_of_squares(deviation, axes, keepdims) / freedom, not_a_number);
}

}  // namespace
}  // namespace core

using core::Composing;
using core::inexact_dtype;

Tensor nansum(const Tensor& x, const Axes& axes, bool keepdims, std::optional<DType> dtype) {
  const Composing call("nansum", TENON_SLOT_REDUCE, {&x});
  return sum(core::nan_replaced(x, 0), axes, keepdims, dtype);
}

Tensor nanprod(const Tensor& x, const Axes& axes, bool keepdims, std::optional<DType> dtype) {
  const Composing call("nanprod", TENON_SLOT_REDUCE, {&x});
  return prod(core::nan_replaced(x, 1), axes, keepdims, dtype);
}

Tensor nanmin(const Tensor& x, const Axes& axes, bool keepdims) {
  return core::extreme_present("nanmin", min, core::infinity, x, axes, keepdims);
}

Tensor nanmax(const Tensor& x, const Axes& axes, bool keepdims) {
  return core::extreme_present("nanmax", max, -core::infinity, x, axes, keepdims);
}

Tensor nanargmin(const Tensor& x, const Axes& axes, bool keepdims) {
  return core::position_present("nanargmin", argmin, core::infinity, x, axes, keepdims);
}

Tensor nanargmax(const Tensor& x, const Axes& axes, bool keepdims) {
  return core::position_present("nanargmax", argmax, -core::infinity, x, axes, keepdims);
}

Tensor nanmean(const Tensor& x, const Axes& axes, bool keepdims) {
  const Composing call("nanmean", TENON_SLOT_REDUCE, {&x});
  return asarray(core::mean_present(x, axes, keepdims), inexact_dtype(x.dtype()));
}

Tensor nanvar(const Tensor& x, const Axes& axes, bool keepdims, double correction) {
  const Composing call("nanvar", TENON_SLOT_REDUCE, {&x});
  return asarray(core::variance_present(x, axes, keepdims, correction),
                 part_dtype(inexact_dtype(x.dtype())));
}

Tensor nanstd(const Tensor& x, const Axes& axes, bool keepdims, double correction) {
  const Composing call("nanstd", TENON_SLOT_REDUCE, {&x});
  return asarray(sqrt(core::variance_present(x, axes, keepdims, correction)),
                 part_dtype(inexact_dtype(x.dtype())));
}

}  // namespace tenon
