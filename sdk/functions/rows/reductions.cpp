#include <tenon/creation.hpp>
#include <tenon/reductions.hpp>
#include <tenon/statistics.hpp>

#include "functions/rows/rows.hpp"

namespace tenon::functions {
namespace {

template <auto Total>
Tensor total(const Tensor& x, const Axes& axes, MaybeDType dtype, bool keepdims) {
  return Total(x, axes, keepdims, dtype);
}

/// In at least the precision of a `dtype=`, so that only the result is rounded to it.
Tensor widened(const Tensor& x, MaybeDType dtype) {
  return dtype ? asarray(x, promote_types(x.dtype(), *dtype)) : x;
}

template <auto Mean>
Tensor centre(const Tensor& x, const Axes& axes, MaybeDType dtype, bool keepdims) {
  return asarray(Mean(widened(x, dtype), axes, keepdims), dtype);
}

template <auto Spread>
Tensor spread(const Tensor& x, const Axes& axes, MaybeDType dtype, double correction,
              bool keepdims) {
  return asarray(Spread(widened(x, dtype), axes, keepdims, correction), dtype);
}

void add_nan_reductions(Table& table) {
  table.add("nansum(x|a, axis=None, dtype=None, *, keepdims=False)", "sum, passing over NaN.",
            total<nansum>);
  table.add("nanprod(x|a, axis=None, dtype=None, *, keepdims=False)", "prod, passing over NaN.",
            total<nanprod>);
  table.add("nanmin(x|a, axis=None, *, keepdims=False)", "min, passing over NaN.", nanmin);
  table.add("nanmax(x|a, axis=None, *, keepdims=False)", "max, passing over NaN.", nanmax);
  table.add("nanargmin(x|a, axis=None, *, keepdims=False)", "argmin, passing over NaN.", nanargmin);
  table.add("nanargmax(x|a, axis=None, *, keepdims=False)", "argmax, passing over NaN.", nanargmax);
  table.add("nanmean(x|a, axis=None, dtype=None, *, keepdims=False)", "mean, passing over NaN.",
            centre<nanmean>);
  table.add("nanvar(x|a, axis=None, dtype=None, *, correction|ddof=0.0, keepdims=False)",
            "var, passing over NaN.", spread<nanvar>);
  table.add("nanstd(x|a, axis=None, dtype=None, *, correction|ddof=0.0, keepdims=False)",
            "std, passing over NaN.", spread<nanstd>);
}

}  // namespace

void add_reductions(Table& table) {
  table.add("sum(x|a, axis=None, dtype=None, *, keepdims=False)",
            "The sum, pairwise or better along every axis.", total<sum>);
  table.add("prod(x|a, axis=None, dtype=None, *, keepdims=False)", "The product.", total<prod>);
  table.add("min|amin(x|a, axis=None, *, keepdims=False)", "The least element, or NaN.", min);
  table.add("max|amax(x|a, axis=None, *, keepdims=False)", "The greatest element, or NaN.", max);
  table.add("argmin(x|a, axis=None, *, keepdims=False)", "Where the first least element is.",
            argmin);
  table.add("argmax(x|a, axis=None, *, keepdims=False)", "Where the first greatest element is.",
            argmax);
  table.add("any(x|a, axis=None, *, keepdims=False)", "Whether some element is not 0.", any);
  table.add("all(x|a, axis=None, *, keepdims=False)", "Whether no element is 0.", all);
  table.add("mean(x|a, axis=None, dtype=None, *, keepdims=False)", "The arithmetic mean.",
            centre<mean>);
  table.add("var(x|a, axis=None, dtype=None, *, correction|ddof=0.0, keepdims=False)",
            "The variance, over count - correction.", spread<var>);
  table.add("std(x|a, axis=None, dtype=None, *, correction|ddof=0.0, keepdims=False)",
            "The standard deviation, over count - correction.", spread<tenon::std>);
  table.add("cumsum(x|a, axis=None, dtype=None)", "The running sum.", cumsum);
  table.add("cumprod(x|a, axis=None, dtype=None)", "The running product.", cumprod);
  table.add("cumulative_sum(x, *, axis=None, dtype=None, include_initial=False)",
            "The running sum, which may start with 0.", cumulative_sum);
  table.add("cumulative_prod(x, *, axis=None, dtype=None, include_initial=False)",
            "The running product, which may start with 1.", cumulative_prod);
  table.add("ptp(x|a, axis=None, *, keepdims=False)", "max - min.", ptp);
  table.add("logsumexp(x|a, axis=None, *, keepdims=False)", "log(sum(exp(x))), without overflow.",
            logsumexp);
  add_nan_reductions(table);
}

}  // namespace tenon::functions
