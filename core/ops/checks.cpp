#include "ops/checks.hpp"

#include <algorithm>

#include "support/errors.hpp"
#include "tensor/internal.hpp"

namespace tenon::core {
namespace {

/// NumPy's "same kind" casts go up this order, or stay level.
int casting_level(DType dtype) {
  return is_unsigned(dtype) ? 2 * TENON_KIND_INT - 1 : 2 * kind_of(dtype);
}

}  // namespace

int checked_axis(std::string_view op, std::int64_t axis, std::size_t rank) {
  const auto limit = static_cast<std::int64_t>(rank);
  if (axis < -limit || axis >= limit) {
    fail<AxisError>("{}: axis {} is out of range for a tensor of rank {}", op, axis, rank);
  }
  return static_cast<int>(axis < 0 ? axis + limit : axis);
}

Shape checked_axes(std::string_view op, const Axes& axes, std::size_t rank) {
  Shape result;
  if (!axes.list()) {
    for (std::size_t axis = 0; axis < rank; ++axis) {
      result.push_back(static_cast<std::int64_t>(axis));
    }
    return result;
  }
  for (const std::int64_t given : *axes.list()) {
    const int axis = checked_axis(op, given, rank);
    if (std::ranges::find(result, axis) != result.end()) {
      fail<AxisError>("{}: axis {} is given twice in {}", op, axis, *axes.list());
    }
    result.push_back(axis);
  }
  return result;
}

std::uint32_t axis_set(const Shape& axes) {
  std::uint32_t set = 0;
  for (const std::int64_t axis : axes) {
    set |= 1U << static_cast<unsigned>(axis);
  }
  return set;
}

void broadcast_with(std::string_view op, Shape& shape, const Shape& other) {
  if (shape == other) {
    return;
  }
  if (shape.empty()) {
    shape = other;
    return;
  }
  const bool is_longer = shape.size() >= other.size();
  Shape result = is_longer ? shape : other;
  const Shape& shorter = is_longer ? other : shape;
  for (std::size_t axis = 0; axis < shorter.size(); ++axis) {
    std::int64_t& length = result[axis + result.size() - shorter.size()];
    if (length != shorter[axis] && length != 1 && shorter[axis] != 1) {
      fail<ShapeError>("{}: expected shapes that broadcast, got {} and {}", op, shape, other);
    }
    length = length == 1 ? shorter[axis] : length;
  }
  shape = result;
}

void check_broadcasts(std::string_view op, const Shape& from, const Shape& to) {
  bool fits = from.size() <= to.size();
  for (std::size_t axis = 0; fits && axis < from.size(); ++axis) {
    fits = from[axis] == 1 || from[axis] == to[axis + to.size() - from.size()];
  }
  if (!fits) {
    fail<ShapeError>("{}: expected a shape that broadcasts to {}, got {}", op, to, from);
  }
}

Shape inferred_shape(std::string_view op, Shape shape, std::int64_t elements) {
  const Shape given = shape;
  std::int64_t* unknown = std::ranges::find(shape, -1);
  if (unknown != shape.end()) {
    *unknown = 1;
  }
  if (std::ranges::any_of(shape, [](std::int64_t length) { return length < 0; })) {
    fail<ShapeError>("{}: expected at most one -1 and no other negative length, got {}", op, given);
  }
  const std::int64_t known = checked_bytes(op, shape, uint8);
  if (unknown != shape.end() && known != 0) {
    *unknown = elements / known;
  }
  if (count(shape) != elements || (unknown != shape.end() && known == 0)) {
    fail<ShapeError>("{}: expected a shape that holds {} elements, got {}", op, elements, given);
  }
  return shape;
}

void check_writable(std::string_view op, const Tensor& out) {
  if (data(out).is_element_copy) {
    fail<ValueError>(
        "{}: x[i] is a copy of one element, so this would not change x; use x.set({{i}}, value), "
        "or the view x[{{i, ellipsis}}]",
        op);
  }
  if (!data(out).is_writable) {
    fail<ValueError>("{}: expected a writable tensor, got a read-only one; write to a copy", op);
  }
}

void check_keeps_imaginary(std::string_view op, DType source, DType target) {
  if (is_complex(source) && !is_complex(target)) {
    fail<DTypeError>("{}: cannot write {} to a {} tensor; take its real part first", op, source,
                     target);
  }
}

void check_output(std::string_view op, const Tensor& out, DType dtype) {
  check_writable(op, out);
  if (casting_level(out.dtype()) < casting_level(dtype)) {
    fail<DTypeError>(
        "{}: cannot write a result of type {} to a tensor of type {}; convert it with astype", op,
        dtype, out.dtype());
  }
}

}  // namespace tenon::core
