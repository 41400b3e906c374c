#include <tenon/arrange.hpp>

#include "functions/rows/rows.hpp"

namespace tenon::functions {
namespace {

template <auto Order>
Tensor ordered(const Tensor& x, MaybeInt axis, std::optional<std::string_view> /*kind*/,
               bool descending, std::optional<bool> /*stable*/) {
  return Order(flat_unless(axis, x), axis.value_or(0), descending);
}

}  // namespace

void add_searching(Table& table) {
  table.add("take(x|a, indices, axis=None)", "The slices at some positions along an axis.",
            [](const Tensor& x, const Indices& indices, MaybeInt axis) {
              return take(x, indices.tensor, axis);
            });
  table.add("take_along_axis(x|arr, indices, axis=-1)", "One element for each index.",
            [](const Tensor& x, const Indices& indices, MaybeInt axis) {
              return take_along_axis(flat_unless(axis, x), indices.tensor, axis.value_or(0));
            });
  table.add("sort(x|a, axis=-1, kind=None, *, descending=False, stable=True)",
            "A sorted copy. Every kind is stable, and NaN is the greatest.", ordered<sort>);
  table.add("argsort(x|a, axis=-1, kind=None, *, descending=False, stable=True)",
            "The positions that sort x.", ordered<argsort>);
}

}  // namespace tenon::functions
