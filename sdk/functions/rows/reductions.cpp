#include <tenon/reductions.hpp>

#include "functions/rows/rows.hpp"

namespace tenon::functions {
namespace {

template <auto Total>
Tensor total(const Tensor& x, const Axes& axes, MaybeDType dtype, bool keepdims) {
  return Total(x, axes, keepdims, dtype);
}

template <auto Spread>
Tensor spread(const Tensor& x, const Axes& axes, double correction, bool keepdims) {
  return Spread(x, axes, keepdims, correction);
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
  table.add("mean(x|a, axis=None, *, keepdims=False)", "The arithmetic mean.", mean);
  table.add("var(x|a, axis=None, *, correction|ddof=0.0, keepdims=False)",
            "The variance, over count - correction.", spread<var>);
  table.add("std(x|a, axis=None, *, correction|ddof=0.0, keepdims=False)",
            "The standard deviation, over count - correction.", spread<tenon::std>);
  table.add("cumsum(x|a, axis=None, dtype=None)", "The running sum.", cumsum);
  table.add("cumprod(x|a, axis=None, dtype=None)", "The running product.", cumprod);
}

}  // namespace tenon::functions
