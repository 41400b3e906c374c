// Functions of neighbouring samples.
#include <tenon/arrange.hpp>
#include <tenon/elementwise.hpp>
#include <tenon/reductions.hpp>
#include <tenon/signal.hpp>
#include <tenon/views.hpp>

#include "ops/checks.hpp"
#include "ops/math/composing.hpp"

namespace tenon {
namespace core {
namespace {

Tensor all_but_first(const Tensor& x, int axis) { return along(x, axis, slice(1, {})); }
Tensor all_but_last(const Tensor& x, int axis) { return along(x, axis, slice({}, -1)); }

/// Derivatives of the parabolas through three neighbours, or of the line through two.
class Stencil {
 public:
  /// `gaps` is one distance for all, or a vector with each.
  Stencil(Tensor y, Tensor gaps, int axis)
      : y_(std::move(y)), gaps_(std::move(gaps)), axis_(axis) {}

  [[nodiscard]] Tensor inside() const {
    const Tensor before = sample(slice({}, -2));
    const Tensor after = sample(slice(2, {}));
    if (gaps_.rank() == 0) {
      return (after - before) / (gaps_ * 2);
    }
    const Tensor a = gap(slice({}, -1));
    const Tensor b = gap(slice(1, {}));
    // Between equal gaps the middle sample has no part, even if it is NaN.
    Tensor middle = where(a == b, 0, (b - a) / (a * b) * sample(slice(1, -1)));
    return (-b / (a * (a + b)) * before) + std::move(middle) + (a / (b * (a + b)) * after);
  }

  /// At the start for a `direction` of 1, and at the end for -1.
  [[nodiscard]] Tensor at_end(int direction, std::int64_t order) const {
    const auto from_end = [&](int k) {
      return direction > 0 ? slice(k, k + 1) : slice(-k - 1, -k - 2, -1);
    };
    const Tensor a = gap(from_end(0)) * direction;
    if (order == 1) {
      return (sample(from_end(1)) - sample(from_end(0))) / a;
    }
    const Tensor b = gap(from_end(1)) * direction;
    return (-((a * 2) + b) / (a * (a + b)) * sample(from_end(0))) +
           ((a + b) / (a * b) * sample(from_end(1))) - (a / (b * (a + b)) * sample(from_end(2)));
  }

 private:
  [[nodiscard]] Tensor sample(const Slice& range) const { return along(y_, axis_, range); }
  [[nodiscard]] Tensor gap(const Slice& range) const {
    return gaps_.rank() == 0 ? gaps_ : laid_along(gaps_[range], axis_, y_.rank());
  }

  Tensor y_;
  Tensor gaps_;
  int axis_;
};

}  // namespace
}  // namespace core

using core::all_but_first;
using core::all_but_last;
using core::Composing;

Tensor diff(const Tensor& x, std::int64_t n, std::int64_t axis,
            const std::optional<Tensor>& prepend, const std::optional<Tensor>& append) {
  const Composing call("diff", TENON_SLOT_MAP, {&x, core::given(prepend), core::given(append)});
  if (n < 0) {
    core::fail<ValueError>("{}: expected an order that is not negative, got {}", call.op(), n);
  }
  if (n == 0) {
    return x;
  }
  const int place = core::checked_axis(call.op(), axis, x.rank());
  Shape one_slice = x.shape();
  one_slice[place] = 1;
  std::vector<Tensor> parts;
  for (const Tensor* part : {core::given(prepend), &x, core::given(append)}) {
    if (part != nullptr) {
      parts.push_back(part->rank() == 0 ? broadcast_to(*part, one_slice) : *part);
    }
  }
  Tensor result = parts.size() == 1 ? x : concatenate(parts, place);
  for (; n > 0 && result.size(place) > 0; --n) {
    const Tensor later = all_but_first(result, place);
    const Tensor earlier = all_but_last(result, place);
    result = result.dtype() == boolean ? later != earlier : later - earlier;
  }
  return result;
}

Tensor gradient(const Tensor& y, Operand spacing, std::int64_t axis, std::int64_t edge_order) {
  const Composing call("gradient", {y, spacing});
  const int place = core::checked_axis(call.op(), axis, y.rank());
  if (edge_order != 1 && edge_order != 2) {
    core::fail<ValueError>("{}: expected an edge order of 1 or 2, got {}", call.op(), edge_order);
  }
  if (y.size(place) <= edge_order) {
    core::fail<ShapeError>("{}: expected at least {} samples along axis {}, got shape {}",
                           call.op(), edge_order + 1, place, y.shape());
  }
  call.real(core::dtype_of_all(spacing));
  const Tensor distances = core::as_dtype(spacing, float64);
  if (distances.rank() != 0 && distances.shape() != Shape{y.size(place)}) {
    core::fail<ShapeError>("{}: expected one distance or {} coordinates, got shape {}", call.op(),
                           y.size(place), distances.shape());
  }
  const DType dtype = core::inexact_dtype(y.dtype());
  const DType working = core::working_dtype(dtype);
  const core::Stencil stencil(
      asarray(y, working),
      distances.rank() == 0 ? asarray(distances, part_dtype(working)) : diff(distances), place);
  Tensor result = empty(y.shape(), dtype);
  core::along(result, place, slice(1, -1)).assign(stencil.inside());
  core::along(result, place, slice(0, 1)).assign(stencil.at_end(1, edge_order));
  core::along(result, place, slice(-1, {})).assign(stencil.at_end(-1, edge_order));
  return result;
}

Tensor trapezoid(const Tensor& y, const std::optional<Tensor>& x, Operand dx, std::int64_t axis) {
  const Composing call("trapezoid", TENON_SLOT_REDUCE, {&y, core::given(x), dx.tensor()});
  const int place = core::checked_axis(call.op(), axis, y.rank());
  Tensor gaps;
  if (x) {
    gaps = x->rank() == 1 ? core::laid_along(diff(*x), place, y.rank()) : diff(*x, 1, axis);
  }
  const Operand width = x ? Operand(gaps) : dx;
  const Tensor heights =
      is_inexact(y.dtype()) ? y : astype(y, core::inexact_dtype(core::dtype_of_all(y, width)));
  return sum((all_but_first(heights, place) + all_but_last(heights, place)) * width / 2, axis);
}

Tensor unwrap(const Tensor& phase, const UnwrapOptions& options) {
  const Composing call("unwrap", {phase});
  const int axis = core::checked_axis(call.op(), options.axis, phase.rank());
  const Scalar& period = options.period;
  Tensor result = astype(phase, call.real(core::dtype_of_all(phase, period)));
  const Tensor jump = diff(result, 1, axis);
  const bool is_whole = !is_inexact(result.dtype());
  const Scalar half = is_whole ? Scalar(period.as<std::int64_t>() / 2) : period.as<double>() / 2;
  Tensor wrapped = ((jump + half) % period) - half;
  if (!is_whole || period.as<std::int64_t>() % 2 == 0) {
    // A jump of just half a period keeps its sign.
    wrapped = where((wrapped + half == 0) & (jump > 0), half, wrapped);
  }
  const double kept = options.discont.value_or(period.as<double>() / 2);
  const Tensor turns = where(abs(jump) < kept, 0, wrapped - jump);
  all_but_first(result, axis) += cumsum(turns, axis, result.dtype());
  return result;
}

}  // namespace tenon
