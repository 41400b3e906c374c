#include "ops/views.hpp"

#include <algorithm>
#include <tenon/creation.hpp>
#include <tenon/views.hpp>

#include "ops/checks.hpp"
#include "support/errors.hpp"
#include "tensor/internal.hpp"

namespace tenon {
namespace core {

std::optional<View> reshaped(const View& view, const Shape& shape) {
  View result{view.storage, view.dtype, shape, dense_strides(shape), view.offset};
  if (view.is_dense()) {
    return result;
  }
  // From the last axis back, each run of axes that steps evenly is shared out among new axes.
  int old_axis = view.rank();
  std::int64_t left = 1;    // Elements of the current run that no new axis has taken.
  std::int64_t stride = 1;  // The step between them.
  for (int axis = result.rank() - 1; axis >= 0; --axis) {
    while (left % shape[axis] != 0) {
      const std::int64_t length = view.shape[--old_axis];
      if (left == 1) {
        stride = view.strides[old_axis];
      } else if (length != 1 && view.strides[old_axis] != stride * left) {
        return std::nullopt;
      }
      left *= length;
    }
    result.strides[axis] = stride;
    stride *= shape[axis];
    left /= shape[axis];
  }
  return result;
}

View permuted(const View& view, const Shape& order) {
  View result{view.storage, view.dtype, {}, {}, view.offset};
  for (const std::int64_t axis : order) {
    result.shape.push_back(view.shape[axis]);
    result.strides.push_back(view.strides[axis]);
  }
  return result;
}

View narrowed(View view, int axis, std::int64_t start, std::int64_t length) {
  view.offset += length == 0 ? 0 : start * view.strides[axis] * itemsize(view.dtype);
  view.shape[axis] = length;
  return view;
}

namespace {

Tensor complex_part(const Tensor& x, int which) {
  View view = data(x);
  view.dtype = part_dtype(view.dtype);
  view.offset += which * itemsize(view.dtype);
  for (std::int64_t& stride : view.strides) {
    stride *= 2;
  }
  return view_of(x, std::move(view));
}

void drop_axis(View& view, std::size_t axis) {
  view.shape.erase(axis);
  view.strides.erase(axis);
}

}  // namespace
}  // namespace core

using core::data;
using core::View;
using core::view_of;

Tensor reshape(const Tensor& x, const Shape& shape) {
  const Shape wanted = core::inferred_shape("reshape", shape, x.numel());
  core::checked_bytes("reshape", wanted, x.dtype());
  if (std::optional<View> view = core::reshaped(data(x), wanted)) {
    return view_of(x, std::move(*view));
  }
  return reshape(copy(x), wanted);
}

Tensor transpose(const Tensor& x, const Axes& axes) {
  Shape order = core::checked_axes("transpose", axes, x.rank());
  if (!axes.list()) {
    std::ranges::reverse(order);
  } else if (order.size() != x.shape().size()) {
    core::fail<AxisError>("transpose: expected each of {} axes once, got {}", x.rank(),
                          *axes.list());
  }
  return view_of(x, core::permuted(data(x), order));
}

Tensor swapaxes(const Tensor& x, std::int64_t first, std::int64_t second) {
  Shape order = core::checked_axes("swapaxes", {}, x.rank());
  const int one = core::checked_axis("swapaxes", first, x.rank());
  const int other = core::checked_axis("swapaxes", second, x.rank());
  std::swap(order[one], order[other]);
  return view_of(x, core::permuted(data(x), order));
}

Tensor flip(const Tensor& x, const Axes& axes) {
  View view = data(x);
  for (const std::int64_t axis : core::checked_axes("flip", axes, x.rank())) {
    view = core::narrowed(view, static_cast<int>(axis), view.shape[axis] - 1, view.shape[axis]);
    view.strides[axis] = -view.strides[axis];
  }
  return view_of(x, std::move(view));
}

Tensor broadcast_to(const Tensor& x, const Shape& shape) {
  core::checked_bytes("broadcast_to", shape, x.dtype());
  core::check_broadcasts("broadcast_to", x.shape(), shape);
  Tensor result = view_of(x, core::broadcast(data(x), shape));
  core::Internal::data(result).is_writable = false;
  return result;
}

Shape broadcast_shapes(const Shape& a, const Shape& b) {
  Shape result = a;
  core::broadcast_with("broadcast_shapes", result, b);
  return result;
}

Tensor squeeze(const Tensor& x, const Axes& axes) {
  const std::uint32_t chosen = core::axis_set(core::checked_axes("squeeze", axes, x.rank()));
  View view = data(x);
  for (std::size_t axis = view.shape.size(); axis-- > 0;) {
    if (core::contains(chosen, axis) && view.shape[axis] == 1) {
      core::drop_axis(view, axis);
    } else if (core::contains(chosen, axis) && axes.list()) {
      core::fail<ShapeError>("squeeze: expected axis {} to have length 1, got {}", axis, x.shape());
    }
  }
  return view_of(x, std::move(view));
}

Tensor expand_dims(const Tensor& x, const Axes& axes) {
  const Shape given = axes.list().value_or(Shape{0});
  Shape places = core::checked_axes("expand_dims", given, x.shape().size() + given.size());
  std::ranges::sort(places);
  View view = data(x);
  for (const std::int64_t place : places) {
    view.shape.insert(place, 1);
    view.strides.insert(place, 0);
  }
  core::checked_bytes("expand_dims", view.shape, view.dtype);
  return view_of(x, std::move(view));
}

Tensor diagonal(const Tensor& x, std::int64_t offset, std::int64_t first, std::int64_t second) {
  const Shape axes = core::checked_axes("diagonal", {first, second}, x.rank());
  View view = data(x);
  const std::int64_t rows = view.shape[axes[0]];
  const std::int64_t columns = view.shape[axes[1]];
  offset = std::clamp(offset, -rows, columns);
  const std::int64_t length =
      offset >= 0 ? std::min(rows, columns - offset) : std::min(rows + offset, columns);
  view =
      core::narrowed(view, static_cast<int>(axes[offset >= 0 ? 1 : 0]), std::abs(offset), length);
  view.shape.push_back(length);
  view.strides.push_back(view.strides[axes[0]] + view.strides[axes[1]]);
  core::drop_axis(view, std::max(axes[0], axes[1]));
  core::drop_axis(view, std::min(axes[0], axes[1]));
  return view_of(x, std::move(view));
}

Tensor real(const Tensor& x) { return is_complex(x.dtype()) ? core::complex_part(x, 0) : x; }

Tensor imag(const Tensor& x) {
  if (is_complex(x.dtype())) {
    return core::complex_part(x, 1);
  }
  View one = data(x);
  one.shape = one.strides = {};
  return broadcast_to(zeros_like(view_of(x, std::move(one))), x.shape());
}

Tensor Tensor::reshape(const Shape& shape) const { return tenon::reshape(*this, shape); }
Tensor Tensor::transpose(const Axes& axes) const { return tenon::transpose(*this, axes); }

std::int64_t Tensor::size(std::int64_t axis) const {
  return shape()[core::checked_axis("size", axis, rank())];
}

}  // namespace tenon
