// Order statistics: sort each lane, and pick from it.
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

using Method = QuantileMethod;
enum class Missing { spreads, is_skipped };

/// A sorted row for each element of the result. NaN comes last.
class SortedLanes {
 public:
  SortedLanes(const Composing& call, const Tensor& x, const Axes& axes, bool keepdims,
              Missing missing)
      : missing_(is_inexact(x.dtype()) ? missing : Missing::spreads) {
    const Shape reduced = checked_axes(call.op(), axes, x.rank());
    Shape order;
    for (int axis = 0; axis < x.rank(); ++axis) {
      if (!contains(axis_set(reduced), axis)) {
        order.push_back(axis);
        shape_.push_back(x.shape()[axis]);
      } else if (keepdims) {
        shape_.push_back(1);
      }
    }
    const std::int64_t lanes = core::count(shape_);
    // A product, so that both parts of a complex number are NaN.
    rows_ = x.numel() == 0
                ? zeros({lanes, 1}, inexact_dtype(x.dtype())) * not_a_number
                : sort(reshape(transpose(x, joined(order, reduced)), {lanes, x.numel() / lanes}));
    count_ = missing_ == Missing::spreads ? full({1, 1}, rows_.size(1), float64)
                                          : maximum(sum(!isnan(rows_), 1, true, float64), 1);
  }

  /// As a float64 column, which may have one row for all.
  [[nodiscard]] const Tensor& count() const { return count_; }

  /// At whole positions, which are first brought within the lane.
  [[nodiscard]] Tensor at(const Tensor& positions) const {
    return take_along_axis(rows_, astype(clip(positions, 0, count_ - 1), int64));
  }

  /// From a row of values for each lane to the user's shape, with `leading` axes for the columns.
  [[nodiscard]] Tensor result(Tensor values, const Shape& leading) const {
    if (missing_ == Missing::spreads && is_inexact(rows_.dtype())) {
      const Tensor last = along(rows_, 1, slice(-1, {}));
      values = where(isnan(last), asarray(last, values.dtype()), values);
    }
    return reshape(copy(transpose(values)), joined(leading, shape_));
  }

 private:
  Missing missing_;
  Shape shape_;
  Tensor rows_;
  Tensor count_;
};

/// Where quantile q of n sorted elements lies. The roundings are NumPy's, which decide ties.
Tensor quantile_position(Method method, const Tensor& n, const Tensor& q) {
  const auto plotting = [&](double alpha, double beta) {
    return (n * q) + (alpha + (q * (1 - alpha - beta))) - 1;
  };
  switch (method) {
    case Method::inverted_cdf:
      return ceil((n * q) - 1);
    case Method::averaged_inverted_cdf:
      return (ceil((n * q) - 1) + floor((n * q) - 1) + 1) / 2;
    case Method::closest_observation:
      return round(n * q) - 1;
    case Method::interpolated_inverted_cdf:
      return plotting(0, 1);
    case Method::hazen:
      return plotting(0.5, 0.5);
    case Method::weibull:
      return plotting(0, 0);
    case Method::median_unbiased:
      return plotting(1.0 / 3, 1.0 / 3);
    case Method::normal_unbiased:
      return plotting(0.375, 0.375);
    case Method::lower:
      return floor((n - 1) * q);
    case Method::higher:
      return ceil((n - 1) * q);
    case Method::midpoint:
      return (floor((n - 1) * q) + ceil((n - 1) * q)) / 2;
    case Method::nearest:
      return round((n - 1) * q);
    default:
      return (n - 1) * q;
  }
}

bool only_picks(Method method) {
  return method == Method::inverted_cdf || method == Method::closest_observation ||
         method == Method::lower || method == Method::higher || method == Method::nearest;
}

/// From whichever end is nearer, so that both are met exactly.
Tensor between_neighbours(const SortedLanes& lanes, const Tensor& position, DType dtype) {
  const DType working = working_dtype(dtype);
  const Tensor low = asarray(lanes.at(floor(position)), working);
  const Tensor high = asarray(lanes.at(ceil(position)), working);
  const Tensor share = position - floor(position);
  const Tensor gap = high - low;
  Tensor blend = where(share < 0.5, low + (gap * asarray(share, working)),
                       high - (gap * asarray(1 - share, working)));
  // An infinity is its own quantile, though its gap is NaN.
  return asarray(where(isinf(low) & (low == high), low, std::move(blend)), dtype);
}

/// `whole` is the q of the greatest element.
Tensor quantiles(std::string_view op, const Tensor& x, const Operand& q, double whole,
                 const Axes& axes, bool keepdims, Method method, Missing missing) {
  const Composing call(op, TENON_SLOT_SORT, {&x, q.tensor()});
  call.real(dtype_of_all(x, q));
  const Tensor given = as_dtype(q, float64);
  for (const double each : given.to_vec<double>()) {
    if (!(each >= 0 && each <= whole)) {
      fail<ValueError>("{}: expected q from 0 to {}, got {}", call.op(), whole, each);
    }
  }
  const SortedLanes lanes(call, x, axes, keepdims, missing);
  const Tensor position =
      quantile_position(method, lanes.count(), reshape(given / whole, {1, given.numel()}));
  const DType q_dtype = dtype_of_all(q);
  if (only_picks(method) || (method == Method::linear && whole == 1 && !is_inexact(q_dtype))) {
    return lanes.result(lanes.at(position), given.shape());
  }
  const DType dtype = q.tensor() == nullptr ? inexact_dtype(x.dtype())
                                            : promote_types(x.dtype(), inexact_dtype(q_dtype));
  return lanes.result(between_neighbours(lanes, position, dtype), given.shape());
}

Tensor middle(std::string_view op, const Tensor& x, const Axes& axes, bool keepdims,
              Missing missing) {
  const Composing call(op, TENON_SLOT_SORT, {&x});
  const SortedLanes lanes(call, x, axes, keepdims, missing);
  const Tensor position = (lanes.count() - 1) / 2;
  const Tensor low = asarray(lanes.at(floor(position)), working_dtype(x.dtype()));
  const Tensor high = asarray(lanes.at(ceil(position)), low.dtype());
  const Tensor halfway = where(floor(position) == position, low, (low + high) / 2);
  return lanes.result(asarray(halfway, inexact_dtype(x.dtype())), {});
}

}  // namespace
}  // namespace core

using core::Missing;

Tensor quantile(const Tensor& x, Operand q, const Axes& axes, bool keepdims,
                QuantileMethod method) {
  return core::quantiles("quantile", x, q, 1, axes, keepdims, method, Missing::spreads);
}

Tensor percentile(const Tensor& x, Operand q, const Axes& axes, bool keepdims,
                  QuantileMethod method) {
  return core::quantiles("percentile", x, q, 100, axes, keepdims, method, Missing::spreads);
}

Tensor nanquantile(const Tensor& x, Operand q, const Axes& axes, bool keepdims,
                   QuantileMethod method) {
  return core::quantiles("nanquantile", x, q, 1, axes, keepdims, method, Missing::is_skipped);
}

Tensor nanpercentile(const Tensor& x, Operand q, const Axes& axes, bool keepdims,
                     QuantileMethod method) {
  return core::quantiles("nanpercentile", x, q, 100, axes, keepdims, method, Missing::is_skipped);
}

Tensor median(const Tensor& x, const Axes& axes, bool keepdims) {
  return core::middle("median", x, axes, keepdims, Missing::spreads);
}

Tensor nanmedian(const Tensor& x, const Axes& axes, bool keepdims) {
  return core::middle("nanmedian", x, axes, keepdims, Missing::is_skipped);
}

}  // namespace tenon
