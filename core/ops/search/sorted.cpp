// Functions that rest on `sort`'s order.
#include <algorithm>
#include <tenon/arrange.hpp>
#include <tenon/creation.hpp>
#include <tenon/elementwise.hpp>
#include <tenon/reductions.hpp>
#include <tenon/searching.hpp>
#include <tenon/views.hpp>

#include "ops/checks.hpp"
#include "ops/index/positions.hpp"
#include "ops/shortcuts.hpp"
#include "ops/sort.hpp"
#include "ops/steps.hpp"
#include "support/errors.hpp"

namespace tenon {
namespace core {
namespace {

/// Complex numbers with NaN come last: x + NaN j by x, then NaN + y j by y, then NaN + NaN j.
Tensor sorts_before(const Tensor& a, const Tensor& b) {
  const auto group = [](const Tensor& z) { return (isnan(real(z)) * 2) + isnan(imag(z)); };
  const Tensor by_parts = (real(a) < real(b)) | ((!(real(b) < real(a))) & (imag(a) < imag(b)));
  return where(group(a) == group(b), by_parts, group(a) < group(b));
}

/// Whether `pivots` lie before the place of `values`, with NaN as the greatest. On the right side,
/// the caller sees to real values that are NaN.
Tensor precede(const Tensor& pivots, const Tensor& values, Side side) {
  if (is_complex(values.dtype())) {
    const Tensor typed = asarray(pivots, promote_types(pivots.dtype(), values.dtype()));
    return side == Side::right ? !sorts_before(values, typed) : sorts_before(typed, values);
  }
  if (side == Side::right) {
    return pivots <= values;
  }
  return is_inexact(values.dtype()) ? !(isnan(pivots) | (values <= pivots)) : pivots < values;
}

/// A search for all the values at once. Each one's place is from its `low` to `low + length`, and a
/// round compares it with evenly spaced pivots in that range. Many values take one pivot a round,
/// which is the least work; a few take many, which is the fewest calls.
Tensor places_among(const Request& request, const Tensor& sorted, const Tensor& values, Side side) {
  constexpr std::int64_t comparisons_per_round = 1024;
  const std::int64_t most = std::max<std::int64_t>(comparisons_per_round / values.numel(), 1);
  std::int64_t length = sorted.numel();
  // Gives the number of pivots, and the step between them.
  const auto next_round = [&] {
    const std::int64_t pivots = std::min(most, length);
    const std::int64_t step = (length + 1) / (pivots + 1);
    length -= pivots * step;
    return std::pair{pivots, step};
  };
  // In the first round all values meet the same pivots, which need no gather.
  const auto [shared, spacing] = next_round();
  const Tensor column = sorted[{slice(spacing - 1, shared * spacing, spacing), newaxis}];
  Tensor low = sum(precede(column, values, side), 0);
  low = spacing == 1 ? low : std::move(low) * spacing;
  while (length > 0) {
    const auto [pivots, step] = next_round();
    const Tensor from_first = stretch_of(sorted, 0, step - 1, sorted.numel() - step + 1);
    if (pivots == 1) {
      low = where(precede(take_unchecked(request, from_first, low), values, side), low + step, low);
    } else {
      const Tensor probes = with_trailing_axes(positions(request, {pivots}) * step, 1) + low;
      const Tensor met = take_unchecked(request, from_first, probes);
      low = low + (sum(precede(met, values, side), 0) * step);
    }
  }
  const bool nan_goes_last = side == Side::right && is_float(values.dtype());
  return nan_goes_last ? where(isnan(values), sorted.numel(), std::move(low)) : low;
}

/// Holds nothing if the backend has no kernel for it, or the kernel does not suit the dtypes.
Tensor places_by_kernel(const Request& request, const Tensor& sorted, const Tensor& values,
                        Side side) {
  const DType dtype = promote_types(sorted.dtype(), values.dtype());
  const bool rounds_integers =
      is_inexact(dtype) && !is_inexact(sorted.dtype()) && !is_inexact(values.dtype());
  // Converting a long vector would take longer than finding a few values in it.
  const bool is_dear = dtype != sorted.dtype() && sorted.numel() / 64 > values.numel() + 512;
  if (is_complex(dtype) || rounds_integers || is_dear ||
      !may_have_shortcut(request, TENON_SLOT_SEARCH, values)) {
    return {};
  }
  const tenon_search_params params{sizeof params, side == Side::right ? 1 : 0};
  const Tensor among = asarray(sorted, dtype);
  const Tensor wanted = as_vector(asarray(values, dtype));
  return shaped_as(
      by_shortcut(request, {TENON_SLOT_SEARCH, dtype, {&data(among), &data(wanted)}, &params},
                  values.numel(), int64),
      values.shape());
}

Tensor partitioned_at(std::string_view op, const Tensor& x, Shape kth, std::int64_t axis,
                      bool indices) {
  const std::int64_t length = x.shape()[checked_axis(op, axis, x.rank())];
  for (std::int64_t& position : kth) {
    if (x.numel() != 0 && (position < -length || position >= length)) {
      fail<ValueError>("{}: kth {} is out of range for an axis of length {}", op, position, length);
    }
    position += position < 0 ? length : 0;
  }
  return sorted_at(op, x, std::move(kth), axis, indices);
}

}  // namespace
}  // namespace core

using core::Composite;
using core::make_request;
using core::Request;

Tensor searchsorted(const Tensor& sorted, const Tensor& values, Side side) {
  const Request request = make_request("searchsorted", TENON_SLOT_GATHER, {&sorted, &values});
  const Composite parts(request);
  if (sorted.rank() != 1) {
    core::fail<ShapeError>("{}: expected a vector to search in, got shape {}", request.op(),
                           sorted.shape());
  }
  if (values.numel() == 0 || sorted.numel() == 0) {
    return zeros_like(values, int64);
  }
  if (Tensor places = core::places_by_kernel(request, sorted, values, side); places.defined()) {
    return places;
  }
  // Stored, since every round reads them.
  const Tensor flat = core::computed(reshape(values, {-1}));
  const Tensor typed =
      is_inexact(sorted.dtype())
          ? core::computed(asarray(flat, promote_types(sorted.dtype(), flat.dtype())))
          : flat;
  return reshape(core::places_among(request, sorted, typed, side), values.shape());
}

Tensor digitize(const Tensor& x, const Tensor& edges, bool right) {
  const Request request = make_request("digitize", TENON_SLOT_GATHER, {&x, &edges});
  const Composite parts(request);
  if (is_complex(x.dtype()) || is_complex(edges.dtype())) {
    core::fail<DTypeError>("digitize: expected real numbers, got {} and {}", x.dtype(),
                           edges.dtype());
  }
  if (edges.rank() != 1) {
    core::fail<ShapeError>("digitize: expected a vector of edges, got shape {}", edges.shape());
  }
  const Side side = right ? Side::left : Side::right;
  const Tensor earlier = edges[slice({}, -1)];
  const Tensor later = edges[slice(1, {})];
  if (!any(later < earlier).item<bool>()) {
    return searchsorted(edges, x, side);
  }
  if (any(earlier < later).item<bool>()) {
    core::fail<ValueError>("digitize: expected edges that only rise, or only fall");
  }
  return edges.numel() - searchsorted(flip(edges), x, side);
}

Tensor lexsort(const std::vector<Tensor>& keys, std::int64_t axis) {
  if (keys.empty()) {
    core::fail<ValueError>("lexsort: expected at least one key");
  }
  const Request request = make_request("lexsort", TENON_SLOT_SORT, keys);
  const Composite parts(request);
  core::checked_axis("lexsort", axis, keys[0].rank());
  Tensor order = argsort(keys[0], axis);
  for (const Tensor& key : std::span(keys).subspan(1)) {
    if (key.shape() != order.shape()) {
      core::fail<ShapeError>("lexsort: expected keys of one shape, got {} and {}", order.shape(),
                             key.shape());
    }
    order = take_along_axis(order, argsort(take_along_axis(key, order, axis), axis), axis);
  }
  return order;
}

Tensor partition(const Tensor& x, const Shape& kth, std::int64_t axis) {
  return core::partitioned_at("partition", x, kth, axis, false);
}

Tensor argpartition(const Tensor& x, const Shape& kth, std::int64_t axis) {
  return core::partitioned_at("argpartition", x, kth, axis, true);
}

}  // namespace tenon
