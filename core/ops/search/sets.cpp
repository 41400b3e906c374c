// unique and isin.
#include <tenon/arrange.hpp>
#include <tenon/creation.hpp>
#include <tenon/elementwise.hpp>
#include <tenon/reductions.hpp>
#include <tenon/reshaping.hpp>
#include <tenon/searching.hpp>
#include <tenon/views.hpp>

#include "ops/checks.hpp"
#include "ops/index/positions.hpp"
#include "ops/steps.hpp"

namespace tenon {
namespace core {
namespace {

/// For sorted elements or rows, whether each differs from the one before it.
Tensor starts_of_runs(const Tensor& sorted, bool equal_nan) {
  const Tensor earlier = sorted[slice({}, -1)];
  Tensor differs = sorted[slice(1, {})] != earlier;
  if (sorted.rank() == 2) {
    differs = any(differs, 1);
  } else if (equal_nan && is_inexact(sorted.dtype())) {
    differs = std::move(differs) & !isnan(earlier);
  }
  return concatenate({ones({std::min<std::int64_t>(sorted.size(0), 1)}, boolean), differs});
}

Tensor order_of_items(const Request& request, const Tensor& items) {
  if (items.rank() == 1) {
    return argsort(items);
  }
  return items.size(1) == 0 ? positions(request, {items.size(0)})
                            : lexsort(unstack(fliplr(items), 1));
}

/// Of a vector's elements, or a matrix's rows.
UniqueResult distinct_items(const Request& request, const Tensor& items,
                            const UniqueOptions& options) {
  const bool needs_order = options.indices || options.inverse || items.rank() == 2;
  const Tensor order = needs_order ? order_of_items(request, items) : Tensor();
  const Tensor sorted = needs_order ? take(items, order, 0) : sort(items);
  const Tensor is_first = starts_of_runs(sorted, options.equal_nan);
  UniqueResult result;
  if (!needs_order && !options.counts) {
    result.values = sorted[is_first];
    return result;
  }
  const Tensor starts = flatnonzero(is_first);
  result.values = take(sorted, starts, 0);
  if (options.indices) {
    result.indices = take_unchecked(request, order, starts);
  }
  if (options.inverse) {
    result.inverse = empty_like(order);
    put_unchecked(request, result.inverse, order, cumsum(is_first) - 1);
  }
  if (options.counts) {
    result.counts = concatenate({starts, full({1}, items.size(0))})[slice(1, {})] - starts;
  }
  return result;
}

/// By a table of all the integers in the candidates' range. Nothing if that would be too long.
Tensor found_in_table(const Request& request, const Tensor& x, const Tensor& candidates) {
  const auto [least, greatest] = least_and_greatest(candidates);
  std::int64_t last = 0;
  if (__builtin_sub_overflow(greatest, least, &last) || last / 8 > x.numel() + candidates.numel()) {
    return {};
  }
  const Tensor table = zeros({last + 2}, boolean);
  put_unchecked(request, table, candidates - least, ones({}, boolean));
  return take_unchecked(request, table, where((x >= least) & (x <= greatest), x - least, last + 1));
}

Tensor found_among(const Request& request, const Tensor& x, const Tensor& candidates) {
  constexpr std::int64_t few_candidates = 8;
  constexpr std::int64_t few_pairs = 16384;
  if (candidates.numel() <= std::max(few_candidates, few_pairs / x.numel())) {
    return any(with_trailing_axes(candidates, 1) == x, 0);
  }
  if (!is_inexact(promote_types(promote_types(x.dtype(), candidates.dtype()), int64))) {
    if (Tensor found = found_in_table(request, asarray(x, int64), asarray(candidates, int64));
        found.defined()) {
      return found;
    }
  }
  const Tensor sorted = sort(candidates);
  // Searching all but the last gives a position that can be read.
  return take_unchecked(request, sorted, searchsorted(sorted[slice({}, -1)], x)) == x;
}

}  // namespace
}  // namespace core

UniqueResult unique(const Tensor& x, const UniqueOptions& options) {
  const core::Request request = core::make_request("unique", TENON_SLOT_SORT, {&x});
  const core::Composite parts(request);
  const int axis = options.axis ? core::checked_axis("unique", *options.axis, x.rank()) : 0;
  if (!options.axis || x.rank() == 1) {
    UniqueResult result = core::distinct_items(request, core::as_vector(x), options);
    result.inverse = options.inverse ? reshape(result.inverse, x.shape()) : Tensor();
    return result;
  }
  const Tensor slices = moveaxis(x, axis, 0);
  const Shape each = core::part_of(slices.shape(), 1, x.rank());
  UniqueResult result =
      core::distinct_items(request, reshape(slices, {x.size(axis), core::count(each)}), options);
  result.values =
      moveaxis(reshape(result.values, core::joined({result.values.size(0)}, each)), 0, axis);
  return result;
}

Tensor isin(const Tensor& x, const Tensor& candidates, bool invert) {
  const core::Request request = core::make_request("isin", TENON_SLOT_GATHER, {&x, &candidates});
  const core::Composite parts(request);
  if (x.numel() == 0) {
    return empty_like(x, boolean);
  }
  Tensor found = core::found_among(request, reshape(x, {-1}), reshape(candidates, {-1}));
  return reshape(invert ? !std::move(found) : found, x.shape());
}

}  // namespace tenon
