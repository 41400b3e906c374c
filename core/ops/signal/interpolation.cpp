#include <cmath>
#include <tenon/arrange.hpp>
#include <tenon/elementwise.hpp>
#include <tenon/reductions.hpp>
#include <tenon/searching.hpp>
#include <tenon/signal.hpp>
#include <tenon/views.hpp>

#include "ops/index/positions.hpp"
#include "ops/math/composing.hpp"
#include "ops/shortcuts.hpp"

namespace tenon {
namespace core {
namespace {

/// `searchsorted` on the right. Where many x rise, as in resampling, it searches the other way.
Tensor points_passed(const Tensor& points, const Tensor& x) {
  if (x.rank() != 1 || x.numel() < 8 * points.numel() + 4096 ||
      !all(x[slice({}, -1)] <= x[slice(1, {})]).item<bool>()) {
    return searchsorted(points, x, Side::right);
  }
  const Tensor steps = zeros({x.numel() + 1}, int64);
  put(steps, searchsorted(x, points, Side::left), 1, 0, true);
  return cumsum(steps[slice({}, -1)]);
}

/// Finds each x among the points once, for both parts of complex values.
class Interpolation {
 public:
  Interpolation(Tensor x, Tensor xp)
      : x_(std::move(x)),
        xp_(std::move(xp)),
        // Among the inner points, so that every x gets a line: the nearest, if it lies outside.
        line_(points_passed(xp_[slice(1, -1)], x_)),
        start_(take(xp_, line_)) {}

  [[nodiscard]] Tensor of(const Tensor& fp, const Operand& left, const Operand& right) const {
    Tensor inside = xp_.numel() == 1 ? fp[0] : where(x_ == xp_[-1], fp[-1], on_lines(fp));
    return where(x_ < xp_[0], left, where(x_ > xp_[-1], right, std::move(inside)));
  }

 private:
  [[nodiscard]] Tensor on_lines(const Tensor& fp) const {
    const Tensor before = fp[slice({}, -1)];
    const Tensor after = fp[slice(1, {})];
    // A line that starts at an infinity stays there, unless it ends at the other one.
    const Tensor stays = isinf(before) & !isnan(after) & (after != -before);
    const Tensor slopes = where(stays, 0, (after - before) / diff(xp_));
    const Tensor height = take(fp, line_);
    return where(x_ == start_, height, (take(slopes, line_) * (x_ - start_)) + height);
  }

  Tensor x_;
  Tensor xp_;
  Tensor line_;
  Tensor start_;
};

/// With the ends' values beyond the ends. Holds nothing if the backend has no kernel for that.
Tensor interpolated_by_kernel(const Request& request, const Tensor& x, const Tensor& xp,
                              const Tensor& fp) {
  if (is_recorded(request) || xp.numel() == 1 ||
      !may_have_shortcut(request, TENON_SLOT_INTERP, x)) {
    return {};
  }
  const Tensor at = as_vector(x);
  const auto through = [&](const Tensor& part) {
    return shaped_as(
        by_shortcut(request, {TENON_SLOT_INTERP, float64, {&data(at), &data(xp), &data(part)}},
                    x.numel(), float64),
        x.shape());
  };
  if (!is_complex(fp.dtype())) {
    return through(fp);
  }
  const Tensor first = through(real(fp));
  const Tensor second = first.defined() ? through(imag(fp)) : first;
  return second.defined() ? make_complex(first, second) : second;
}

/// Sorts the points within one period, and adds the nearest one from each neighbouring period.
void wrap_points(Tensor& xp, Tensor& fp, double period) {
  xp = xp % period;
  const Tensor order = argsort(xp);
  xp = take(xp, order);
  fp = take(fp, order);
  xp = concatenate({xp[slice(-1, {})] - period, xp, xp[slice(0, 1)] + period});
  fp = concatenate({fp[slice(-1, {})], fp, fp[slice(0, 1)]});
}

}  // namespace
}  // namespace core

Tensor interp(const Tensor& x, const Tensor& xp, const Tensor& fp, const InterpOptions& options) {
  const core::Composing call("interp", {x, xp, fp});
  call.real(promote_types(x.dtype(), xp.dtype()));
  if (xp.rank() != 1 || xp.shape() != fp.shape() || xp.numel() == 0) {
    core::fail<ShapeError>("{}: expected points as two vectors of one length, got shapes {} and {}",
                           call.op(), xp.shape(), fp.shape());
  }
  if (options.period == 0.0) {
    core::fail<ValueError>("{}: expected a period that is not 0", call.op());
  }
  Tensor at = asarray(x, float64);
  Tensor places = asarray(xp, float64);
  Tensor values = asarray(fp, promote_types(fp.dtype(), float64));
  if (options.period) {
    at = at % std::abs(*options.period);
    core::wrap_points(places, values, std::abs(*options.period));
  }
  if (Tensor y = core::interpolated_by_kernel(call.request(), at, places, values); y.defined()) {
    if (options.left && !options.period) {
      y = where(at < places[0], full({}, *options.left, y.dtype()), y);
    }
    if (options.right && !options.period) {
      y = where(at > places[-1], full({}, *options.right, y.dtype()), y);
    }
    return y;
  }
  const auto beyond = [&](const std::optional<Scalar>& value, int end) {
    return value && !options.period ? full({}, *value, values.dtype()) : values[end];
  };
  const Tensor left = beyond(options.left, 0);
  const Tensor right = beyond(options.right, -1);
  const core::Interpolation lines(at, places);
  if (!is_complex(values.dtype())) {
    return lines.of(values, left, right);
  }
  return make_complex(lines.of(real(values), real(left), real(right)),
                      lines.of(imag(values), imag(left), imag(right)));
}

Tensor polyval(const Tensor& coefficients, Operand x) {
  const core::Composing call("polyval", {coefficients, x});
  if (coefficients.rank() == 0) {
    core::fail<ShapeError>("{}: expected a list of coefficients, got a single number", call.op());
  }
  const Tensor at = core::as_dtype(x, core::dtype_of_all(x));
  Tensor total = zeros_like(at);
  for (std::int64_t k = 0; k < coefficients.size(0); ++k) {
    total = (std::move(total) * at) + coefficients[{k, ellipsis}];
  }
  return total;
}

}  // namespace tenon
