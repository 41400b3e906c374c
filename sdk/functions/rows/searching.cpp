#include <tenon/arrange.hpp>
#include <tenon/searching.hpp>

#include "functions/rows/rows.hpp"

namespace tenon::functions {
namespace {

template <Tensor (*Order)(const Tensor&, Int, bool)>
Tensor ordered(const Tensor& x, MaybeInt axis, std::optional<std::string_view> /*kind*/,
               bool descending, std::optional<bool> /*stable*/) {
  return Order(flat_unless(axis, x), axis.value_or(0), descending);
}

template <auto Partition>
Tensor partitioned(const Tensor& x, const Shape& kth, MaybeInt axis) {
  return Partition(flat_unless(axis, x), kth, axis.value_or(0));
}

Tensor places_in_sorted(const Tensor& sorted, const Tensor& values, std::string_view side,
                        const std::optional<Indices>& sorter) {
  if (sorter && sorter->tensor.shape() != sorted.shape()) {
    throw ShapeError("searchsorted: expected a sorter of shape " + to_string(sorted.shape()) +
                     ", got " + to_string(sorter->tensor.shape()));
  }
  return searchsorted(sorter ? take(sorted, sorter->tensor) : sorted, values,
                      choice<Side>("searchsorted: side", side, {"left", "right"}));
}

/// Those that were asked for.
std::vector<Tensor> members_of(const UniqueResult& found) {
  std::vector<Tensor> members{found.values, found.indices, found.inverse, found.counts};
  std::erase_if(members, [](const Tensor& member) { return !member.defined(); });
  return members;
}

template <bool WithIndices, bool WithInverse, bool WithCounts>
std::vector<Tensor> unique_with(const Tensor& x) {
  return members_of(unique(x, {WithIndices, WithInverse, WithCounts, false, {}}));
}

void add_sets(Table& table) {
  table.add(
      "unique(x|ar, return_index=False, return_inverse=False, return_counts=False, "
      "axis=None, *, equal_nan=True)",
      "The distinct elements or slices, sorted, with whatever else is asked for.",
      [](const Tensor& x, bool indices, bool inverse, bool counts, MaybeInt axis, bool equal_nan) {
        const UniqueResult found = unique(x, {indices, inverse, counts, equal_nan, axis});
        return indices || inverse || counts ? value_of(members_of(found)) : value_of(found.values);
      });
  table.add("unique_all(x) -> UniqueAllResult(values, indices, inverse_indices, counts)",
            "The distinct elements, where each first occurs, each element's place among them, and "
            "how often each occurs.",
            unique_with<true, true, true>);
  table.add("unique_counts(x) -> UniqueCountsResult(values, counts)",
            "The distinct elements, and how often each occurs.", unique_with<false, false, true>);
  table.add("unique_inverse(x) -> UniqueInverseResult(values, inverse_indices)",
            "The distinct elements, and each element's place among them.",
            unique_with<false, true, false>);
  table.add("unique_values(x)", "The distinct elements, sorted. No NaN equals another.",
            [](const Tensor& x) { return unique_with<false, false, false>(x).front(); });
  table.add("isin(x1|element, x2|test_elements, assume_unique=False, invert=False)",
            "For each element of x1, whether it is in x2.",
            [](const Tensor& x, const Tensor& candidates, bool /*assume_unique*/, bool invert) {
              return isin(x, candidates, invert);
            });
}

void add_orders(Table& table) {
  table.add("sort(x|a, axis=-1, kind=None, *, descending=False, stable=True)",
            "A sorted copy. Every kind is stable, and NaN is the greatest.", ordered<sort>);
  table.add("argsort(x|a, axis=-1, kind=None, *, descending=False, stable=True)",
            "The positions that sort x.", ordered<argsort>);
  table.add("lexsort(keys, axis=-1)", "The positions that sort by several keys, the last first.",
            lexsort);
  table.add("partition(x|a, kth, axis=-1)", "A copy with the kth elements in their sorted places.",
            partitioned<partition>);
  table.add("argpartition(x|a, kth, axis=-1)", "The positions that partition x.",
            partitioned<argpartition>);
  table.add("searchsorted(x1|a, x2|v, side='left', sorter=None)",
            "For each element of x2, where it would go in the sorted vector x1.", places_in_sorted);
  table.add("digitize(x, bins, right=False)", "For each element, the number of its bin.", digitize);
}

}  // namespace

void add_searching(Table& table) {
  add_orders(table);
  add_sets(table);
  table.add("count_nonzero(x|a, axis=None, *, keepdims=False)", "How many elements are not zero.",
            count_nonzero);
  table.add("nonzero(x|a)", "The positions along each axis of the elements that are not zero.",
            nonzero);
  table.add("flatnonzero(x|a)", "The row-major positions of the elements that are not zero.",
            flatnonzero);
  table.add("argwhere(x|a)", "A row of positions for each element that is not zero.", argwhere);
  table.add("compress(condition, x|a, axis=None)", "The slices for which a condition holds.",
            compress);
  table.add("select(condlist, choicelist, default=0)",
            "For each element, the choice that goes with the first condition that holds.", select);
  table.add("array_equal(x1|a1, x2|a2, equal_nan=False)",
            "Whether the shapes and the elements are the same.", array_equal);
}

}  // namespace tenon::functions
