#include <tenon/creation.hpp>
#include <tenon/statistics.hpp>

#include "functions/rows/rows.hpp"

namespace tenon::functions {
namespace {

using MaybeTensor = std::optional<Tensor>;

template <auto Quantile>
Tensor by_method(const Tensor& x, Operand q, const Axes& axes, std::string_view method,
                 bool keepdims) {
  return Quantile(x, q, axes, keepdims,
                  choice<QuantileMethod>(
                      "method", method,
                      {"inverted_cdf", "averaged_inverted_cdf", "closest_observation",
                       "interpolated_inverted_cdf", "hazen", "weibull", "linear", "median_unbiased",
                       "normal_unbiased", "lower", "higher", "midpoint", "nearest"}));
}

Value weighted_mean(const Tensor& x, const Axes& axes, const MaybeTensor& weights, bool returned,
                    bool keepdims) {
  const AverageResult result = average(x, axes, weights, keepdims);
  return returned ? value_of(std::vector{result.mean, copy(result.total_weight)}) : result.mean;
}

Tensor covariance(const Tensor& x, const MaybeTensor& y, bool rowvar, bool bias, MaybeInt ddof,
                  const MaybeTensor& fweights, const MaybeTensor& aweights, MaybeDType dtype) {
  const auto correction = static_cast<double>(ddof.value_or(bias ? 0 : 1));
  return cov(x, {y, rowvar, correction, fweights, aweights, dtype});
}

/// Its two items. Throws ValueError if there are more or fewer.
Sequence& pair_in(Value& range) {
  Sequence& items = items_of(range);
  if (items.size() != 2) {
    throw ValueError("range: expected 2 items, got " + std::to_string(items.size()));
  }
  return items;
}

bool is_list(Value& value) {
  const Tensor* tensor = value.get<Tensor>();
  return value.get<Sequence>() != nullptr || (tensor != nullptr && tensor->rank() != 0);
}

Bins bins_from(Value given, Value& range) {
  Bins bins;
  if (is_list(given)) {
    bins.edges = to<Tensor>(given);
  } else {
    bins.count = to<Int>(given);
  }
  if (!range.is_none()) {
    Sequence& ends = pair_in(range);
    bins.range = {to<double>(ends[0]), to<double>(ends[1])};
  }
  return bins;
}

std::vector<Tensor> counts_of_one(const Tensor& x, Value& bins, Value& range,
                                  std::optional<bool> density, const MaybeTensor& weights) {
  const HistogramResult result =
      histogram(x, bins_from(bins, range), weights, density.value_or(false));
  return {result.counts, result.edges};
}

std::vector<Tensor> counts_of_two(const Tensor& x, const Tensor& y, Value& bins, Value& range,
                                  std::optional<bool> density, const MaybeTensor& weights) {
  // A list of two says something about each axis. Anything else is about both.
  const Tensor* tensor = bins.get<Tensor>();
  const bool is_pair = is_list(bins) && (tensor != nullptr ? tensor->size(0) == 2
                                                           : bins.get<Sequence>()->size() == 2);
  const auto bins_along = [&](int axis) {
    return bins_from(is_pair ? items_of(bins)[axis] : bins,
                     range.is_none() ? range : pair_in(range)[axis]);
  };
  const Histogram2dResult result =
      histogram2d(x, y, bins_along(0), bins_along(1), weights, density.value_or(false));
  return {result.counts, result.x_edges, result.y_edges};
}

}  // namespace

void add_statistics(Table& table) {
  table.add("median(x|a, axis=None, *, keepdims=False)",
            "The middle element, or the mean of the middle two.", median);
  table.add("nanmedian(x|a, axis=None, *, keepdims=False)", "median, passing over NaN.", nanmedian);
  table.add("quantile(x|a, q, axis=None, *, method='linear', keepdims=False)",
            "The value below which a share q of the elements lies.", by_method<quantile>);
  table.add("percentile(x|a, q, axis=None, *, method='linear', keepdims=False)",
            "quantile, with q from 0 to 100.", by_method<percentile>);
  table.add("nanquantile(x|a, q, axis=None, *, method='linear', keepdims=False)",
            "quantile, passing over NaN.", by_method<nanquantile>);
  table.add("nanpercentile(x|a, q, axis=None, *, method='linear', keepdims=False)",
            "percentile, passing over NaN.", by_method<nanpercentile>);
  table.add("average(x|a, axis=None, weights=None, returned=False, *, keepdims=False)",
            "The weighted mean, and if returned also the total weight.", weighted_mean);
  table.add(
      "cov(x|m, y=None, rowvar=True, bias=False, ddof=None, fweights=None, aweights=None, *, "
      "dtype=None)",
      "The covariance matrix.", covariance);
  table.add("corrcoef(x, y=None, rowvar=True, *, dtype=None)",
            "Pearson's correlation coefficients.",
            [](const Tensor& x, const MaybeTensor& y, bool rowvar, MaybeDType dtype) {
              return corrcoef(x, {.y = y, .rowvar = rowvar, .dtype = dtype});
            });
  table.add("histogram(x|a, bins=10, range=None, density=None, weights=None)",
            "The count in each bin, and the edges. bins is their number, or their edges.",
            counts_of_one);
  table.add("histogram2d(x, y, bins=10, range=None, density=None, weights=None)",
            "The count of pairs in each bin, and the edges along x and along y.", counts_of_two);
  table.add("bincount(x, weights=None, minlength=0)", "How often each of 0, 1, 2, ... occurs.",
            [](const Indices& x, const MaybeTensor& weights, Int minlength) {
              return bincount(x.tensor, weights, minlength);
            });
}

}  // namespace tenon::functions
