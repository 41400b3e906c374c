#include <algorithm>
#include <numeric>
#include <tenon/reshaping.hpp>
#include <tenon/views.hpp>

#include "functions/rows/rows.hpp"

namespace tenon::functions {
namespace {

bool is_column_major(std::string_view op, const Tensor& x, std::string_view order) {
  if (order == "A") {
    return !x.is_contiguous() && transpose(x).is_contiguous();
  }
  return choice_among(std::string(op) + ": order", order, {"C", "F"}) == 1;
}

/// A view whose row-major order is `order`. "K" takes only what a transpose makes contiguous.
Tensor in_order(std::string_view op, const Tensor& x, std::string_view order) {
  if (order == "K") {
    Shape axes = x.shape();
    std::iota(axes.begin(), axes.end(), 0);
    std::ranges::sort(axes, std::greater(), [&](Int axis) { return x.strides()[axis]; });
    if (Tensor nested = x.is_contiguous() ? x : transpose(x, axes); nested.is_contiguous()) {
      return nested;
    }
  }
  return is_column_major(op, x, order) ? transpose(x) : x;
}

Tensor reshaped(const Tensor& x, Shape shape, std::string_view order, std::optional<bool> copy) {
  if (order != "C" && is_column_major("reshape", x, order)) {
    std::ranges::reverse(shape);
    return transpose(reshaped(transpose(x), shape, "C", copy));
  }
  if (!copy) {
    return reshape(x, shape);
  }
  return reshape_view(*copy ? x.copy() : x, shape);
}

/// One tensor for one, and otherwise a tuple.
template <Tensor (*Widen)(const Tensor&)>
Value each_widened(std::vector<Tensor> tensors) {
  std::ranges::transform(tensors, tensors.begin(), Widen);
  return tensors.size() == 1 ? value_of(std::move(tensors[0])) : value_of(std::move(tensors));
}

template <auto InSections>
std::vector<Tensor> pieces_of(const Tensor& x, Value& cuts, Int axis) {
  const Tensor* tensor = cuts.get<Tensor>();
  const bool is_list = cuts.get<Sequence>() != nullptr || (tensor != nullptr && tensor->rank() > 0);
  return is_list ? split_at(x, to<Shape>(cuts), axis) : InSections(x, to<Int>(cuts), axis);
}

/// They wrap around for a shape that is too large, which `as_strided` then refuses.
Shape row_major_strides(Shape lengths) {
  std::uint64_t stride = 1;
  for (std::size_t axis = lengths.size(); axis-- > 0;) {
    stride *= std::exchange(lengths[axis], static_cast<Int>(stride));
  }
  return lengths;
}

Tensor strided_in_bytes(const Tensor& x, const std::optional<Shape>& shape,
                        const std::optional<Shape>& strides) {
  const Shape lengths = shape.value_or(x.shape());
  if (!strides) {
    return as_strided(x, lengths, x.is_contiguous() ? row_major_strides(lengths) : x.strides());
  }
  Shape steps = *strides;
  for (Int& step : steps) {
    if (step % itemsize(x.dtype()) != 0) {
      throw ValueError("as_strided: expected strides of whole elements, got " +
                       to_string(*strides) + " bytes");
    }
    step /= itemsize(x.dtype());
  }
  return as_strided(x, lengths, steps);
}

void add_shapes(Table& table) {
  table.add("reshape(x|a, shape, order='C', *, copy=None)",
            "The elements in another shape: a view if that is possible, unless copy says.",
            reshaped);
  table.add(
      "ravel(x|a, order='C')", "The elements on one axis: a view if x is contiguous.",
      [](const Tensor& x, std::string_view order) { return ravel(in_order("ravel", x, order)); });
  table.add("flatten(x|a, order='C')", "A copy of the elements on one axis.",
            [](const Tensor& x, std::string_view order) {
              return flatten(in_order("flatten", x, order));
            });
  table.add("ascontiguousarray(x|a, dtype=None)", "x in row-major order, copied only if need be.",
            [](Value& x, MaybeDType dtype) { return ascontiguousarray(to_tensor(x, dtype)); });
  table.add("squeeze(x|a, axis=None)", "A view without some axes of length 1; by default all.",
            squeeze);
  table.add("expand_dims(x|a, axis=0)", "A view with more axes of length 1.", expand_dims);
  table.add("atleast_1d(*arrays)", "Views with at least one axis.", each_widened<atleast_1d>);
  table.add("atleast_2d(*arrays)", "Views with at least two axes.", each_widened<atleast_2d>);
  table.add("atleast_3d(*arrays)", "Views with at least three axes.", each_widened<atleast_3d>);
  table.add("broadcast_to(x|array, shape)", "A read-only view in which elements repeat.",
            broadcast_to);
  table.add("broadcast_arrays(*arrays)", "Views of the tensors in the shape that they share.",
            broadcast_arrays);
  table.add("broadcast_shapes(*shapes)", "The shape that all these broadcast to.",
            [](const std::vector<Shape>& shapes) { return broadcast_shapes(shapes); });
}

void add_orientations(Table& table) {
  table.add("transpose|permute_dims(x|a, axes=None)",
            "A view with the axes in the given order; by default reversed.", transpose);
  table.add("swapaxes(x|a, axis1, axis2)", "A view with two axes exchanged.", swapaxes);
  table.add("moveaxis(x|a, source, destination)", "A view with some axes in other places.",
            moveaxis);
  table.add("flip(x|m, axis=None)", "A view reversed along some axes; by default all.", flip);
  table.add("fliplr(x|m)", "A view reversed along axis 1.", fliplr);
  table.add("flipud(x|m)", "A view reversed along axis 0.", flipud);
  table.add("rot90(x|m, k=1, axes=(0, 1))", "A view turned by k right angles.", rot90);
}

}  // namespace

void add_views(Table& table) {
  add_shapes(table);
  add_orientations(table);
  table.add("diagonal(x|a, offset=0, axis1=0, axis2=1)",
            "A view of a diagonal of two axes, as the last axis.", diagonal);
  table.add("real(x|val)", "A view of the real parts.", real);
  table.add("imag(x|val)", "A view of the imaginary parts.", imag);
  table.add("unstack(x, *, axis=0)", "One view for each position along an axis.", unstack);
  table.add("split(x|ary, indices_or_sections, axis=0) -> list[Tensor]",
            "Views of equal sections of an axis, or of the parts between some positions.",
            pieces_of<split>);
  table.add("array_split(x|ary, indices_or_sections, axis=0) -> list[Tensor]",
            "As split, with sections whose lengths may differ by one.", pieces_of<array_split>);
  table.add("sliding_window_view(x, window_shape, axis=None)",
            "A read-only view of every window, along new last axes.", sliding_window_view);
  table.add("as_strided(x, shape=None, strides=None)",
            "A view with any strides, in bytes, that stay within x's storage.", strided_in_bytes);
  table.add(
      "view(x, dtype=None)", "A view of the same bytes, as another dtype if one is given.",
      [](const Tensor& x, MaybeDType dtype) { return reinterpret(x, dtype.value_or(x.dtype())); });
}

}  // namespace tenon::functions
