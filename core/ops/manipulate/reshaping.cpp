// Views that are compositions of the basic ones.
#include <algorithm>
#include <tenon/creation.hpp>
#include <tenon/reshaping.hpp>
#include <tenon/views.hpp>

#include "ops/checks.hpp"
#include "ops/index/positions.hpp"
#include "support/errors.hpp"

namespace tenon {
namespace core {
namespace {

Tensor flipped_along(std::string_view op, const Tensor& x, int axis) {
  if (x.rank() <= axis) {
    fail<ShapeError>("{}: expected at least {} axes, got shape {}", op, axis + 1, x.shape());
  }
  return flip(x, axis);
}

/// An empty list. The count need not be bounded by any tensor's memory.
std::vector<Tensor> room_for_views(std::string_view op, std::int64_t count) {
  std::vector<Tensor> views;
  try {
    views.reserve(count);
  } catch (const std::exception&) {
    fail<OutOfMemoryError>("{}: the host has no memory for {} views", op, count);
  }
  return views;
}

std::vector<Tensor> in_sections(std::string_view op, const Tensor& x, std::int64_t sections,
                                std::int64_t axis, bool must_be_equal) {
  const int along = checked_axis(op, axis, x.rank());
  const std::int64_t length = x.shape()[along];
  if (sections <= 0) {
    fail<ValueError>("{}: expected at least one section, got {}", op, sections);
  }
  if (must_be_equal && length % sections != 0) {
    fail<ValueError>("{}: a length of {} has no {} equal sections; see array_split", op, length,
                     sections);
  }
  std::vector<Tensor> pieces = room_for_views(op, sections);
  for (std::int64_t piece = 0, start = 0; piece < sections; ++piece) {
    const std::int64_t size = (length / sections) + (piece < length % sections ? 1 : 0);
    pieces.push_back(stretch_of(x, along, start, size));
    start += size;
  }
  return pieces;
}

}  // namespace
}  // namespace core

Tensor reshape_view(const Tensor& x, const Shape& shape) {
  const Shape wanted = core::inferred_shape("reshape", shape, x.numel());
  core::checked_bytes("reshape", wanted, x.dtype());
  std::optional<core::View> view = core::reshaped(core::data(x), wanted);
  if (!view) {
    core::fail<ValueError>("reshape: {} with strides {} cannot become {} without a copy", x.shape(),
                           x.strides(), wanted);
  }
  return core::view_of(x, std::move(*view));
}

Tensor ravel(const Tensor& x) { return x.is_contiguous() ? reshape(x, {x.numel()}) : flatten(x); }
Tensor flatten(const Tensor& x) { return reshape(copy(x), {x.numel()}); }
Tensor ascontiguousarray(const Tensor& x) { return atleast_1d(x.is_contiguous() ? x : copy(x)); }

Tensor atleast_1d(const Tensor& x) { return x.rank() >= 1 ? x : expand_dims(x, 0); }
Tensor atleast_2d(const Tensor& x) { return x.rank() >= 2 ? x : expand_dims(atleast_1d(x), 0); }
Tensor atleast_3d(const Tensor& x) { return x.rank() >= 3 ? x : expand_dims(atleast_2d(x), 2); }

Tensor moveaxis(const Tensor& x, const Axes& source, const Axes& destination) {
  const Shape from = core::checked_axes("moveaxis", source, x.rank());
  const Shape to = core::checked_axes("moveaxis", destination, x.rank());
  if (from.size() != to.size()) {
    core::fail<ValueError>("moveaxis: expected a destination for each of {}, got {}", from, to);
  }
  const std::uint32_t moved = core::axis_set(from);
  Shape order;
  for (int place = 0, staying = 0; place < x.rank(); ++place) {
    if (const auto* found = std::ranges::find(to, place); found != to.end()) {
      order.push_back(from[found - to.begin()]);
      continue;
    }
    while (core::contains(moved, staying)) {
      ++staying;
    }
    order.push_back(staying++);
  }
  return transpose(x, order);
}

Tensor fliplr(const Tensor& x) { return core::flipped_along("fliplr", x, 1); }
Tensor flipud(const Tensor& x) { return core::flipped_along("flipud", x, 0); }

Tensor rot90(const Tensor& x, std::int64_t k, const Axes& axes) {
  const Shape plane = core::checked_axes("rot90", axes, x.rank());
  if (plane.size() != 2) {
    core::fail<ValueError>("rot90: expected two axes, got {}", plane);
  }
  const std::int64_t turns = k & 3;
  if (turns % 2 == 0) {
    return flip(x, turns == 0 ? Shape() : plane);
  }
  return swapaxes(flip(x, plane[turns == 1 ? 1 : 0]), plane[0], plane[1]);
}

Shape broadcast_shapes(const std::vector<Shape>& shapes) {
  Shape result;
  for (const Shape& shape : shapes) {
    core::checked_bytes("broadcast_shapes", shape, uint8);
    core::broadcast_with("broadcast_shapes", result, shape);
  }
  return result;
}

std::vector<Tensor> broadcast_arrays(const std::vector<Tensor>& tensors) {
  Shape shape;
  for (const Tensor& tensor : tensors) {
    core::broadcast_with("broadcast_arrays", shape, tensor.shape());
  }
  std::vector<Tensor> views = tensors;
  for (Tensor& view : views) {
    view = view.shape() == shape ? view : broadcast_to(view, shape);
  }
  return views;
}

std::vector<Tensor> unstack(const Tensor& x, std::int64_t axis) {
  const Tensor rows = moveaxis(x, core::checked_axis("unstack", axis, x.rank()), 0);
  std::vector<Tensor> pieces = core::room_for_views("unstack", rows.size(0));
  for (std::int64_t row = 0; row < rows.size(0); ++row) {
    pieces.push_back(rows[{row, ellipsis}]);
  }
  return pieces;
}

std::vector<Tensor> split(const Tensor& x, std::int64_t sections, std::int64_t axis) {
  return core::in_sections("split", x, sections, axis, true);
}

std::vector<Tensor> array_split(const Tensor& x, std::int64_t sections, std::int64_t axis) {
  return core::in_sections("array_split", x, sections, axis, false);
}

std::vector<Tensor> split_at(const Tensor& x, const Shape& cuts, std::int64_t axis) {
  std::vector<Index> indices(core::checked_axis("split", axis, x.rank()) + 1, slice());
  std::vector<Tensor> pieces;
  std::int64_t start = 0;
  for (const std::int64_t stop : core::joined(cuts, {x.size(axis)})) {
    indices.back() = slice(std::exchange(start, stop), stop);
    pieces.push_back(x.at(indices));
  }
  return pieces;
}

}  // namespace tenon
