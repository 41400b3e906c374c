#include <algorithm>
#include <tenon/arrange.hpp>
#include <tenon/creation.hpp>
#include <tenon/manipulation.hpp>
#include <tenon/views.hpp>

#include "functions/index.hpp"
#include "functions/rows/rows.hpp"

namespace tenon::functions {
namespace {

/// The innermost lists go along the last axis, those around them along the one before, and so on.
Tensor from_blocks(Value& blocks, int& depth) {
  depth = 0;
  if (blocks.get<Sequence>() == nullptr) {
    return to_tensor(blocks);
  }
  std::vector<Tensor> tensors;
  int rank = 0;
  for (Value& item : *blocks.get<Sequence>()) {
    int inner = 0;
    tensors.push_back(from_blocks(item, inner));
    if (depth != 0 && depth != inner + 1) {
      throw ValueError("block: expected lists that are nested to one depth");
    }
    depth = inner + 1;
    rank = std::max({rank, depth, tensors.back().rank()});
  }
  for (Tensor& tensor : tensors) {
    while (tensor.rank() < rank) {
      tensor = expand_dims(tensor, 0);
    }
  }
  return concatenate(tensors, -depth);
}

/// A number, a pair, or one of those for each axis, as two numbers for each axis.
Sequence pairs_for(const Tensor& x, Value& given) {
  Sequence numbers;
  if (given.get<Number>() != nullptr) {
    numbers.resize(2 * x.shape().size(), given);
    return numbers;
  }
  const Tensor pairs = broadcast_to(to_indices(given), {x.rank(), 2});
  for (int k = 0; k < 2 * x.rank(); ++k) {
    numbers.emplace_back(pairs[{k / 2, k % 2, ellipsis}]);
  }
  return numbers;
}

Tensor padded(const Tensor& x, Value& pad_width, std::string_view mode, Value& constant_values) {
  Sequence widths = pairs_for(x, pad_width);
  Sequence values = pairs_for(x, constant_values);
  std::vector<Padding> paddings;
  for (std::size_t k = 0; k < widths.size(); k += 2) {
    paddings.push_back({to<Int>(widths[k]), to<Int>(widths[k + 1]), to<Scalar>(values[k]),
                        to<Scalar>(values[k + 1])});
  }
  return pad(
      x, paddings,
      choice<PadMode>("pad: mode", mode, {"constant", "edge", "reflect", "symmetric", "wrap"}));
}

void add_joins(Table& table) {
  table.add("concatenate|concat(arrays, axis=0)", "The tensors joined along an existing axis.",
            [](std::vector<Tensor> tensors, MaybeInt axis) {
              for (Tensor& tensor : tensors) {
                tensor = flat_unless(axis, tensor);
              }
              return concatenate(tensors, axis.value_or(0));
            });
  table.add("stack(arrays, axis=0)", "The tensors joined along a new axis.", stack);
  table.add("hstack(arrays|tup)", "The tensors joined along axis 1; vectors end to end.", hstack);
  table.add("vstack(arrays|tup)", "The tensors joined along axis 0; vectors as rows.", vstack);
  table.add("dstack(arrays|tup)", "The tensors joined along axis 2.", dstack);
  table.add("column_stack(arrays|tup)", "The tensors joined along axis 1; vectors as columns.",
            column_stack);
  table.add("block(arrays)", "One tensor from nested lists of blocks.", [](Value& blocks) {
    int depth = 0;
    Tensor result = from_blocks(blocks, depth);
    return depth == 0 ? result.copy() : std::move(result);
  });
  table.add("append(x|arr, values, axis=None)", "x, and then the values.", append);
  table.add("insert(x|arr, obj, values, axis=None)", "With values before some positions.",
            [](const Tensor& x, const Indices& positions, Value& values, MaybeInt axis) {
              return insert(x, positions.tensor, to_tensor(values, x.dtype()), axis);
            });
  table.add(
      "delete(x|arr, obj, axis=None)", "Without the slices at some positions.",
      [](const Tensor& x, Value& which, MaybeInt axis) { return erase(x, to_index(which), axis); });
}

}  // namespace

void add_arranging(Table& table) {
  add_joins(table);
  table.add("repeat(x|a, repeats, axis=None)", "Each slice along an axis, some times in a row.",
            [](const Tensor& x, const Indices& counts, MaybeInt axis) {
              return repeat(x, counts.tensor, axis);
            });
  table.add("tile(x|A, repetitions|reps)", "The whole tensor, repeated along each axis.", tile);
  table.add("resize(x|a, new_shape)", "The elements, cut short or repeated to fill a shape.",
            resize);
  table.add("roll(x|a, shift, axis=None)", "Shifted, with what falls off put back at the start.",
            roll);
  table.add("pad(x|array, pad_width, mode='constant', *, constant_values=0)",
            "With more elements at the ends of each axis: constant, edge, reflect, symmetric or "
            "wrap.",
            padded);
  table.add("tril(x|m, k=0)", "With zeros above the k-th diagonal.", tril);
  table.add("triu(x|m, k=0)", "With zeros below the k-th diagonal.", triu);
  table.add("diag(x|v, k=0)", "A matrix with a vector on a diagonal, or a matrix's diagonal.",
            diag);
  table.add("diagflat(x|v, k=0)", "A matrix with the flattened x on a diagonal.", diagflat);
}

}  // namespace tenon::functions
