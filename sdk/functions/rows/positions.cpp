#include <tenon/arrange.hpp>
#include <tenon/creation.hpp>
#include <tenon/grids.hpp>
#include <tenon/manipulation.hpp>
#include <tenon/writing.hpp>

#include "functions/index.hpp"
#include "functions/rows/rows.hpp"

namespace tenon::functions {
namespace {

OutOfRange mode_of(std::string_view mode) {
  return choice<OutOfRange>("mode", mode, {"raise", "wrap", "clip"});
}

Tensor brought_within(const Indices& indices, Int length, std::string_view mode) {
  return mode == "raise" ? indices.tensor
                         : ravel_multi_index({indices.tensor}, {length}, mode_of(mode));
}

std::vector<Tensor> tensors_of(const std::vector<Indices>& lists) {
  std::vector<Tensor> tensors;
  tensors.reserve(lists.size());
  for (const Indices& list : lists) {
    tensors.push_back(list.tensor);
  }
  return tensors;
}

void put_flat(const Tensor& x, const Indices& indices, Value& values, std::string_view mode) {
  const Tensor given =
      values.get<Tensor>() != nullptr ? to_tensor(values) : to_tensor(values, x.dtype());
  if (given.numel() != 0) {
    put(x, brought_within(indices, x.numel(), mode), resize(given, indices.tensor.shape()));
  }
}

void add_at_subscript(const Tensor& x, Sequence subscript, Operand values) {
  std::vector<Index> indices;
  indices.reserve(subscript.size());
  for (Value& item : subscript) {
    indices.push_back(to_index(item));
  }
  add_at(x, indices, std::move(values));
}

void add_reads_and_writes(Table& table) {
  table.add("take(x|a, indices, axis=None, *, mode='raise')",
            "The slices at some positions along an axis.",
            [](const Tensor& x, const Indices& indices, MaybeInt axis, std::string_view mode) {
              const Int length = axis && mode != "raise" ? x.size(*axis) : x.numel();
              return take(x, brought_within(indices, length, mode), axis);
            });
  table.add("take_along_axis(x|arr, indices, axis=-1)", "One element for each index.",
            [](const Tensor& x, const Indices& indices, MaybeInt axis) {
              return take_along_axis(flat_unless(axis, x), indices.tensor, axis.value_or(0));
            });
  table.add("put(x|a, indices|ind, values|v, mode='raise')",
            "Writes values, repeated if need be, to some row-major positions.", put_flat);
  table.add("put_along_axis(x|arr, indices, values, axis)", "Writes one element for each index.",
            [](const Tensor& x, const Indices& indices, Operand values, MaybeInt axis) {
              axis ? put_along_axis(x, indices.tensor, std::move(values), *axis)
                   : put(x, indices.tensor, std::move(values));
            });
  table.add("add_at(x, *indices, values)",
            "Adds values to x[indices], once for each time that an element is picked.",
            add_at_subscript);
  table.add("fill_diagonal(x|a, val)", "Writes to the main diagonal.", fill_diagonal);
  table.add("copyto(dst, src, *, where=True)", "Writes src to dst, where a condition holds.",
            copyto);
}

void add_grids(Table& table) {
  table.add(
      "meshgrid(*arrays, copy=True, sparse=False, indexing='xy')",
      "Each vector's value at every point of the grid that they span.",
      [](const std::vector<Tensor>& vectors, bool /*copy*/, bool sparse, std::string_view order) {
        return meshgrid(vectors, choice<GridOrder>("meshgrid: indexing", order, {"xy", "ij"}),
                        sparse);
      });
  table.add("ix_(*vectors)", "Indices that pick every combination of some positions.",
            [](const std::vector<Indices>& vectors) { return cross_indices(tensors_of(vectors)); });
  table.add("indices(dimensions, dtype=int64, *, device=None)",
            "For each axis of a shape, every element's position along it.", grid_indices);
  table.add("logspace(start, stop, num=50, endpoint=True, base=10.0, dtype=None, *, device=None)",
            "base to the power of num evenly spaced values.", logspace);
  table.add("geomspace(start, stop, num=50, endpoint=True, dtype=None, *, device=None)",
            "num values in a constant ratio, from start to stop.", geomspace);
}

}  // namespace

void add_positions(Table& table) {
  add_reads_and_writes(table);
  add_grids(table);
  table.add("unravel_index(indices, shape)", "The positions along each axis for row-major ones.",
            [](const Indices& indices, const Shape& shape) {
              return unravel_index(indices.tensor, shape);
            });
  table.add("ravel_multi_index(multi_index, dims, mode='raise')",
            "The row-major positions for those along each axis.",
            [](const std::vector<Indices>& indices, const Shape& shape, std::string_view mode) {
              return ravel_multi_index(tensors_of(indices), shape, mode_of(mode));
            });
  table.add("identity(n, dtype=None, *, device=None)", "The identity matrix.",
            [](Int n, MaybeDType dtype) { return eye(n, n, 0, dtype.value_or(float64)); });
  table.add("tri(N, M=None, k=0, dtype=float64, *, device=None)",
            "Ones on and below the k-th diagonal.", tri);
  table.add("tril_indices(n, k=0, m=None)", "The rows and columns of a lower triangle.",
            tril_indices);
  table.add("triu_indices(n, k=0, m=None)", "The rows and columns of an upper triangle.",
            triu_indices);
}

}  // namespace tenon::functions
