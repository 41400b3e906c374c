// Order statistics: sort each lane as far as is needed, and pick from it.
#include <algorithm>
#include <cmath>
#include <functional>
#include <tenon/arrange.hpp>
#include <tenon/elementwise.hpp>
#include <tenon/reductions.hpp>
#include <tenon/statistics.hpp>
#include <tenon/views.hpp>

#include "ops/checks.hpp"
#include "ops/index/positions.hpp"
#include "ops/math/composing.hpp"
#include "ops/sort.hpp"

namespace tenon {
namespace core {
namespace {

using Method = QuantileMethod;
enum class Missing { spreads, is_skipped };

/// A row for each element of the result, to be sorted. NaN then comes last.
class Lanes {
 public:
  Lanes(const Composing& call, const Tensor& x, const Axes& axes, bool keepdims, Missing missing)
      : skips_nan_(is_inexact(x.dtype()) && missing == Missing::is_skipped) {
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
                : reshape(transpose(x, joined(order, reduced)), {lanes, x.numel() / lanes});
  }

  /// Whether the lanes may differ in how many of their elements count.
  [[nodiscard]] bool skips_nan() const { return skips_nan_; }
  [[nodiscard]] std::int64_t length() const { return rows_.size(1); }

  /// Sorts as far as `places` need, and the last one, where NaN shows.
  void sort_at(Shape places) {
    if (is_inexact(rows_.dtype())) {
      places.push_back(length() - 1);
    }
    rows_ = sorted_at("sort", rows_, std::move(places), 1);
  }

  /// Sorts, and gives the positions that `locate` finds from a float64 column of the lanes' counts.
  /// Both may have one row for all lanes.
  Tensor sort_for(const std::function<Tensor(const Tensor& count)>& locate) {
    count_ = skips_nan_ ? maximum(sum(!isnan(rows_), 1, true, float64), 1)
                        : full({1, 1}, length(), float64);
    Tensor positions = locate(count_);
    // Short lanes gain nothing from knowing them, and a device would have to be waited for.
    if (length() < 256 || positions.numel() > 64 || data(positions).storage->holder() != nullptr) {
      rows_ = sort(rows_);
      return positions;
    }
    Shape places;
    for (const double position : positions.to_vec<double>()) {
      for (const double place : {std::floor(position), std::ceil(position)}) {
        places.push_back(std::clamp<std::int64_t>(std::llround(place), 0, length() - 1));
      }
    }
    sort_at(std::move(places));
    return positions;
  }

  [[nodiscard]] Tensor column(std::int64_t place) const { return stretch_of(rows_, 1, place, 1); }

  /// After `sort_for`, at whole positions, which are first brought within the lane.
  [[nodiscard]] Tensor at(const Tensor& positions) const {
    return take_along_axis(rows_, astype(clip(positions, 0, count_ - 1), int64));
  }

  /// From a row of values for each lane to the user's shape, with `leading` axes for the columns.
  [[nodiscard]] Tensor result(Tensor values, const Shape& leading) const {
    if (!skips_nan_ && is_inexact(rows_.dtype())) {
      const Tensor last = column(length() - 1);
      values = where(isnan(last), asarray(last, values.dtype()), values);
    }
    return reshape(copy(transpose(values)), joined(leading, shape_));
  }

 private:
  bool skips_nan_;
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
Tensor between_neighbours(const Lanes& lanes, const Tensor& position, DType dtype) {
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
  Lanes lanes(call, x, axes, keepdims, missing);
  const Tensor position = lanes.sort_for([&](const Tensor& count) {
    return quantile_position(method, count, reshape(given / whole, {1, given.numel()}));
  });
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
  Lanes lanes(call, x, axes, keepdims, missing);
  if (!lanes.skips_nan()) {
    const Shape places{(lanes.length() - 1) / 2, lanes.length() / 2};
    lanes.sort_at(places);
    Tensor value = asarray(lanes.column(places[0]), working_dtype(x.dtype()));
    if (places[0] != places[1]) {
      value = (value + asarray(lanes.column(places[1]), value.dtype())) / 2;
    }
    return lanes.result(asarray(value, inexact_dtype(x.dtype())), {});
  }
  const Tensor position = lanes.sort_for([](const Tensor& count) { return (count - 1) / 2; });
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
