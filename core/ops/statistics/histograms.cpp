#include <algorithm>
#include <cmath>
#include <tenon/arrange.hpp>
#include <tenon/elementwise.hpp>
#include <tenon/reductions.hpp>
#include <tenon/searching.hpp>
#include <tenon/signal.hpp>
#include <tenon/statistics.hpp>
#include <tenon/views.hpp>

#include "ops/index/at_hand.hpp"
#include "ops/index/positions.hpp"
#include "ops/math/composing.hpp"
#include "ops/on_host.hpp"

namespace tenon {
namespace core {
namespace {

/// The bins of a vector of data.
class Binning {
 public:
  /// Equal bins have edges of `dtype`.
  Binning(const Composing& call, const Tensor& x, const Bins& bins, DType dtype)
      : count_(bins.count), is_even_(!bins.edges), dtype_(dtype) {
    call.real(x.dtype());
    if (bins.edges) {
      take_edges(call, *bins.edges);
    } else {
      space_edges(call, x, bins);
    }
  }

  [[nodiscard]] std::int64_t count() const { return count_; }
  [[nodiscard]] const Tensor& edges() const { return edges_; }
  [[nodiscard]] Tensor widths() const { return asarray(diff(edges_), float64); }

  /// Each element's bin, or `count()` if it is in none.
  [[nodiscard]] Tensor bins_of(const Tensor& x) const {
    Tensor bin = is_even_ ? even_bins_of(x) : searchsorted(edges_, x, Side::right) - 1;
    return where((x >= edges_[0]) & (x <= edges_[-1]),
                 minimum(std::move(bin), std::max<std::int64_t>(count_ - 1, 0)), count_);
  }

 private:
  void take_edges(const Composing& call, const Tensor& edges) {
    call.expect_vector("edges", edges);
    call.real(edges.dtype());
    edges_ = edges;
    count_ = edges.numel() - 1;
    if (count_ < 0 || any(edges[slice({}, -1)] > edges[slice(1, {})]).item<bool>()) {
      fail<ValueError>("{}: expected at least one edge, and none above the next", call.op());
    }
  }

  void space_edges(const Composing& call, const Tensor& x, const Bins& bins) {
    if (count_ < 1) {
      fail<ValueError>("{}: expected at least 1 bin, got {}", call.op(), count_);
    }
    std::tie(first_, last_) = bins.range.value_or(std::pair(0.0, 1.0));
    if (!bins.range && x.numel() != 0) {
      first_ = min(x).item<double>();
      last_ = max(x).item<double>();
      spacing_dtype_ = dtype_;
    }
    if (!std::isfinite(first_) || !std::isfinite(last_) || first_ > last_) {
      fail<ValueError>("{}: expected a finite range from low to high, got [{}, {}]", call.op(),
                       first_, last_);
    }
    if (first_ == last_) {
      first_ -= 0.5;
      last_ += 0.5;
    }
    step_ = ((full({}, last_, spacing_dtype_) - first_) / count_).item<double>();
    const Tensor numbers = positions(call.request(), {std::min(count_, INT64_MAX - 1) + 1});
    edges_ = where(numbers == count_, last_, edge(numbers));
    if (!all(edges_[slice({}, -1)] < edges_[slice(1, {})]).item<bool>()) {
      fail<ValueError>("{}: cannot make {} distinct bins of {} in [{}, {}]", call.op(), count_,
                       dtype_, first_, last_);
    }
  }

  /// With the roundings of NumPy's linspace, which decide where an element on an edge goes.
  [[nodiscard]] Tensor edge(const Tensor& number) const {
    return asarray((asarray(number, spacing_dtype_) * step_) + first_, dtype_);
  }

  /// A guess that is at most one off, put right by the edges on either side. It is one pass.
  [[nodiscard]] Tensor even_bins_of(const Tensor& x) const {
    const DType dtype = count_ < (1 << 20) ? working_dtype(dtype_) : float64;
    const Tensor guess = clip(floor((asarray(x, dtype) - first_) / step_), 0, count_ - 1);
    return astype(guess - (x < edge(guess)) + (x >= edge(guess + 1)), int64);
  }

  std::int64_t count_;
  bool is_even_;
  DType dtype_;
  DType spacing_dtype_ = float64;
  double first_ = 0;
  double last_ = 0;
  double step_ = 0;
  Tensor edges_;
};

/// How many elements, or how much weight, each of `count` bins has.
Tensor tally(const Composing& call, const Tensor& bins, const std::optional<Tensor>& weights,
             std::int64_t count) {
  if (!weights) {
    Tensor totals = zeros({count}, int64);
    put_unchecked(call.request(), totals, bins, ones({}, int64), true);
    return totals;
  }
  // These sums go one element at a time, so they need the width.
  const DType dtype = weights->dtype();
  Tensor totals = zeros({count}, is_inexact(dtype) ? promote_types(dtype, float64) : int64);
  put_unchecked(call.request(), totals, bins, asarray(as_vector(*weights), totals.dtype()), true);
  return totals;
}

void check_weights(const Composing& call, const Tensor& x, const std::optional<Tensor>& weights) {
  if (weights && weights->shape() != x.shape()) {
    fail<ShapeError>("{}: expected weights of shape {}, got {}", call.op(), x.shape(),
                     weights->shape());
  }
}

/// Sorting is quicker than a search for each element.
Tensor counts_between(const Tensor& x, const Tensor& edges) {
  const Tensor sorted = sort(x);
  return diff(concatenate({searchsorted(sorted, edges[slice({}, -1)], Side::left),
                           searchsorted(sorted, edges[slice(-1, {})], Side::right)}));
}

/// Holds nothing unless the elements and the bins are few, and on the host.
template <class T>
Tensor tally_on_host(const Composing& call, const Tensor& bins, std::int64_t count, DType dtype,
                     auto weight) {
  const std::span<const std::int64_t> seen = at_hand<std::int64_t>(bins);
  if (seen.empty() || !may_work_on_host(call.request(), std::max(count, bins.numel()), 2048)) {
    return {};
  }
  return filled_on_host<T>(call.request(), {count}, dtype, [&](std::span<T> totals) {
    std::ranges::fill(totals, 0);
    for (std::size_t k = 0; k < seen.size(); ++k) {
      totals[seen[k]] += weight(k);
    }
  });
}

}  // namespace
}  // namespace core

using core::Binning;
using core::Composing;

HistogramResult histogram(const Tensor& x, const Bins& bins, const std::optional<Tensor>& weights,
                          bool density) {
  const Composing call("histogram", TENON_SLOT_SCATTER, {&x, core::given(weights)});
  core::check_weights(call, x, weights);
  const Tensor line = core::as_vector(x.detach());
  const Binning binning(call, line, bins, core::inexact_dtype(x.dtype()));
  Tensor counts = bins.edges && !weights ? core::counts_between(line, binning.edges())
                                         : core::tally(call, binning.bins_of(line), weights,
                                                       binning.count() + 1)[slice({}, -1)];
  if (density) {
    return {counts / binning.widths() / sum(counts), binning.edges()};
  }
  return {weights ? asarray(counts, weights->dtype()) : counts, binning.edges()};
}

Histogram2dResult histogram2d(const Tensor& x, const Tensor& y, const Bins& x_bins,
                              const Bins& y_bins, const std::optional<Tensor>& weights,
                              bool density) {
  const Composing call("histogram2d", TENON_SLOT_SCATTER, {&x, &y, core::given(weights)});
  if (x.rank() != 1 || x.shape() != y.shape()) {
    core::fail<ShapeError>("{}: expected two vectors of one length, got shapes {} and {}",
                           call.op(), x.shape(), y.shape());
  }
  core::check_weights(call, x, weights);
  call.real(weights ? weights->dtype() : float64);
  const DType dtype = core::inexact_dtype(promote_types(x.dtype(), y.dtype()));
  const auto binning_of = [&](const Tensor& line, const Bins& bins) {
    return Binning(call, line.detach(), bins, bins.range || line.numel() == 0 ? float64 : dtype);
  };
  const Binning rows = binning_of(x, x_bins);
  const Binning columns = binning_of(y, y_bins);
  const Shape shape{rows.count() + 1, columns.count() + 1};
  const std::int64_t cells = core::checked_bytes(call.op(), shape, int8);
  const Tensor cell = (rows.bins_of(x) * shape[1]) + columns.bins_of(y);
  const Tensor all_cells = reshape(core::tally(call, cell, weights, cells), shape);
  Tensor counts = astype(all_cells[{slice({}, -1), slice({}, -1)}], float64);
  if (density) {
    counts = counts / expand_dims(rows.widths(), 1) / columns.widths() / sum(counts);
  }
  return {counts, rows.edges(), columns.edges()};
}

Tensor bincount(const Tensor& x, const std::optional<Tensor>& weights, std::int64_t minlength) {
  const Composing call("bincount", TENON_SLOT_SCATTER, {&x, core::given(weights)});
  call.expect_vector("integers", x);
  if (is_inexact(x.dtype())) {
    core::fail<DTypeError>("{}: expected integers, got {}", call.op(), x.dtype());
  }
  core::check_weights(call, x, weights);
  const Tensor bins = asarray(x, int64);
  const auto [least, greatest] = x.numel() == 0 ? std::pair<std::int64_t, std::int64_t>(0, -1)
                                                : core::least_and_greatest(bins);
  if (least < 0 || minlength < 0) {
    core::fail<ValueError>("{}: expected no negative number, got {}", call.op(),
                           std::min(least, minlength));
  }
  const std::int64_t count = std::max(std::min(greatest, INT64_MAX - 1) + 1, minlength);
  if (!weights) {
    const Tensor few =
        core::tally_on_host<std::int64_t>(call, bins, count, int64, [](std::size_t) { return 1; });
    return few.defined() ? few : core::tally(call, bins, {}, count);
  }
  call.real(weights->dtype());
  const Tensor wide = asarray(*weights, float64);
  if (const auto seen = core::at_hand<double>(wide);
      !seen.empty() && !core::data(wide).is_tracked()) {
    const auto weight = [=](std::size_t k) { return seen[k]; };
    if (Tensor few = core::tally_on_host<double>(call, bins, count, float64, weight);
        few.defined()) {
      return few;
    }
  }
  return core::tally(call, bins, wide, count);
}

}  // namespace tenon
