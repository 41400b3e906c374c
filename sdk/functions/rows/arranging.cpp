#include <tenon/arrange.hpp>

#include "functions/rows/rows.hpp"

namespace tenon::functions {

void add_arranging(Table& table) {
  table.add("concatenate|concat(arrays, axis=0)", "The tensors joined along an existing axis.",
            [](std::vector<Tensor> tensors, MaybeInt axis) {
              for (Tensor& tensor : tensors) {
                tensor = flat_unless(axis, tensor);
              }
              return concatenate(tensors, axis.value_or(0));
            });
  table.add("stack(arrays, axis=0)", "The tensors joined along a new axis.", stack);
}

}  // namespace tenon::functions
