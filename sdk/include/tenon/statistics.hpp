// Order statistics, weighted moments, histograms, and reductions that pass over NaN.
//
// `axes` and `keepdims` are as in reductions.hpp. Bool and integers give float64 means.
#pragma once

#include <tenon/export.h>

#include <optional>
#include <tenon/spare.hpp>
#include <tenon/tensor.hpp>
#include <utility>

namespace tenon {

/// NumPy's: the nine of Hyndman and Fan (1996), and four more that start from `linear`.
enum class QuantileMethod {
  inverted_cdf,
  averaged_inverted_cdf,
  closest_observation,
  interpolated_inverted_cdf,
  hazen,
  weibull,
  linear,
  median_unbiased,
  normal_unbiased,
  lower,
  higher,
  midpoint,
  nearest,
};

/// The value below which a share q of the elements lies. q's axes come first in the result. A
/// method that only picks an element keeps x's dtype. NaN if an element is, or if there are none.
/// Throws ValueError for a q outside [0, 1], and DTypeError for complex numbers.
TENON_API Tensor quantile(const Tensor& x, Operand q, const Axes& axes = {}, bool keepdims = false,
                          QuantileMethod method = QuantileMethod::linear);
/// The same with q from 0 to 100.
TENON_API Tensor percentile(const Tensor& x, Operand q, const Axes& axes = {},
                            bool keepdims = false, QuantileMethod method = QuantileMethod::linear);
/// The middle element, or the mean of the middle two. NaN as for `quantile`.
TENON_API Tensor median(const Tensor& x, const Axes& axes = {}, bool keepdims = false);

/// max - min.
TENON_API Tensor ptp(const Tensor& x, const Axes& axes = {}, bool keepdims = false);
/// log(sum(exp(x))) of real numbers, without overflow.
TENON_API Tensor logsumexp(const Tensor& x, const Axes& axes = {}, bool keepdims = false);

/// The array API's `cumsum` and `cumprod`: the axis may be left out only for a vector, and the
/// result may begin with the total of no elements.
TENON_API Tensor cumulative_sum(const Tensor& x, std::optional<std::int64_t> axis = {},
                                std::optional<DType> dtype = {}, bool include_initial = false);
TENON_API Tensor cumulative_prod(const Tensor& x, std::optional<std::int64_t> axis = {},
                                 std::optional<DType> dtype = {}, bool include_initial = false);

struct AverageResult {
  Tensor mean;
  Tensor total_weight;  ///< In the mean's shape. Read-only.
};

/// The weighted mean. Weights have x's shape, or that of `axes` in their order. Where they add up
/// to 0, the mean is not finite.
TENON_API AverageResult average(const Tensor& x, const Axes& axes = {},
                                const std::optional<Tensor>& weights = {}, bool keepdims = false);

struct CovOptions {
  /// Further variables.
  std::optional<Tensor> y = {};
  /// Whether each row is a variable, or else each column.
  bool rowvar = true;
  /// NumPy's ddof.
  double correction = 1;
  /// How often each observation was made, and how much each counts.
  std::optional<Tensor> fweights = {};
  std::optional<Tensor> aweights = {};
  /// By default at least float64.
  std::optional<DType> dtype = {};
  Spare spare = {};
};

/// The covariance matrix of a vector or a matrix of observations; 0-d for one variable. Throws
/// ShapeError, and ValueError for a negative weight or a frequency that is not whole.
TENON_API Tensor cov(const Tensor& x, const CovOptions& options = {});
/// Pearson's correlation coefficients.
TENON_API Tensor corrcoef(const Tensor& x, const CovOptions& options = {});

/// Each bin includes its lower edge, and the last one its upper edge too.
struct Bins {
  /// That many of one width over `range`, which is by default that of the data.
  std::int64_t count = 10;
  std::optional<std::pair<double, double>> range = {};
  /// Instead of those: a vector that never falls.
  std::optional<Tensor> edges = {};
  Spare spare = {};
};

struct HistogramResult {
  Tensor counts;
  Tensor edges;
};

struct Histogram2dResult {
  Tensor counts;
  Tensor x_edges;
  Tensor y_edges;
};

/// How many of x's real elements lie in each bin, as int64; or their total weight, in the weights'
/// dtype. A `density` integrates to 1. Throws ValueError for bins that cannot be, such as those
/// over the range of data with a NaN, and ShapeError for weights of another shape.
TENON_API HistogramResult histogram(const Tensor& x, const Bins& bins = {},
                                    const std::optional<Tensor>& weights = {},
                                    bool density = false);
/// The same for pairs from two vectors. The counts are float64, with a row for each of x's bins.
TENON_API Histogram2dResult histogram2d(const Tensor& x, const Tensor& y, const Bins& x_bins = {},
                                        const Bins& y_bins = {},
                                        const std::optional<Tensor>& weights = {},
                                        bool density = false);
/// How often each of 0, 1, 2, ... occurs in a vector of integers, as int64; or their total weight,
/// as float64. Throws ValueError for a negative one.
TENON_API Tensor bincount(const Tensor& x, const std::optional<Tensor>& weights = {},
                          std::int64_t minlength = 0);

// As the functions without "nan", over the elements that are not NaN. Where there are none, a sum
// is 0, a product is 1, a position is a ValueError, and all else is NaN.

TENON_API Tensor nansum(const Tensor& x, const Axes& axes = {}, bool keepdims = false,
                        std::optional<DType> dtype = {});
TENON_API Tensor nanprod(const Tensor& x, const Axes& axes = {}, bool keepdims = false,
                         std::optional<DType> dtype = {});
TENON_API Tensor nanmin(const Tensor& x, const Axes& axes = {}, bool keepdims = false);
TENON_API Tensor nanmax(const Tensor& x, const Axes& axes = {}, bool keepdims = false);
TENON_API Tensor nanargmin(const Tensor& x, const Axes& axes = {}, bool keepdims = false);
TENON_API Tensor nanargmax(const Tensor& x, const Axes& axes = {}, bool keepdims = false);
TENON_API Tensor nanmean(const Tensor& x, const Axes& axes = {}, bool keepdims = false);
TENON_API Tensor nanvar(const Tensor& x, const Axes& axes = {}, bool keepdims = false,
                        double correction = 0);
TENON_API Tensor nanstd(const Tensor& x, const Axes& axes = {}, bool keepdims = false,
                        double correction = 0);
TENON_API Tensor nanmedian(const Tensor& x, const Axes& axes = {}, bool keepdims = false);
TENON_API Tensor nanquantile(const Tensor& x, Operand q, const Axes& axes = {},
                             bool keepdims = false, QuantileMethod method = QuantileMethod::linear);
TENON_API Tensor nanpercentile(const Tensor& x, Operand q, const Axes& axes = {},
                               bool keepdims = false,
                               QuantileMethod method = QuantileMethod::linear);

}  // namespace tenon
