#include "tensor/view.hpp"

#include <algorithm>

#include "support/errors.hpp"

namespace tenon::core {

bool View::is_dense() const {
  std::int64_t expected = 1;
  for (int axis = rank() - 1; axis >= 0; --axis) {
    if (shape[axis] != 1 && strides[axis] != expected) {
      return numel() == 0;
    }
    expected *= shape[axis];
  }
  return true;
}

ByteRange View::byte_range() const {
  if (numel() == 0) {
    return {offset, offset};
  }
  std::int64_t first = offset;
  std::int64_t last = offset;
  for (int axis = 0; axis < rank(); ++axis) {
    (strides[axis] < 0 ? first : last) += (shape[axis] - 1) * strides[axis] * itemsize(dtype);
  }
  return {first, last + itemsize(dtype)};
}

std::int64_t checked_bytes(std::string_view op, const Shape& shape, DType dtype) {
  if (shape.size() > TENON_MAX_RANK) {
    fail<ShapeError>("{}: expected at most {} axes, got {}", op, TENON_MAX_RANK, shape.size());
  }
  // Lengths of 0 are left out, since the strides of an empty tensor must not overflow either.
  std::int64_t bytes = itemsize(dtype);
  bool is_empty = false;
  for (const std::int64_t length : shape) {
    if (length < 0) {
      fail<ShapeError>("{}: expected lengths that are not negative, got {}", op, shape);
    }
    is_empty = is_empty || length == 0;
    if (length != 0 && __builtin_mul_overflow(bytes, length, &bytes)) {
      fail<ShapeError>("{}: the size of a {} tensor of shape {} overflows 64 bits", op, dtype,
                       shape);
    }
  }
  return is_empty ? 0 : bytes;
}

Shape dense_strides(const Shape& shape) {
  Shape strides = shape;
  std::int64_t stride = 1;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    strides[axis] = stride;
    stride *= std::max<std::int64_t>(shape[axis], 1);
  }
  return strides;
}

View new_view(std::string_view op, HostReference host, const Shape& shape, DType dtype) {
  const std::int64_t bytes = checked_bytes(op, shape, dtype);
  return {new_storage(std::move(host), bytes), dtype, shape, dense_strides(shape)};
}

void write_broadcast_strides(const View& view, const Shape& shape, std::int64_t* strides) {
  const std::size_t added = shape.size() - view.shape.size();
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const bool repeats = axis < added || view.shape[axis - added] != shape[axis];
    strides[axis] = repeats ? 0 : view.strides[axis - added];
  }
}

View broadcast(const View& view, const Shape& shape) {
  View result{view.storage, view.dtype, shape, shape, view.offset};
  write_broadcast_strides(view, shape, result.strides.data());
  return result;
}

bool may_overlap(const View& a, const View& b) {
  std::intptr_t distance = 0;
  if (a.storage != b.storage) {
    // Two storages can meet only through memory that the caller has seen.
    if (!a.storage->is_lent() && !b.storage->is_lent()) {
      return false;
    }
    Device* shared = a.storage->home() == b.storage->home() ? a.storage->home() : nullptr;
    if (shared != nullptr && shared->native() == nullptr) {
      return true;
    }
    const std::intptr_t a_start = a.storage->address(shared);
    const std::intptr_t b_start = b.storage->address(shared);
    if (a_start == 0 || b_start == 0) {
      return false;
    }
    distance = b_start - a_start;
  }
  const auto [a_first, a_end] = a.byte_range();
  const auto [b_first, b_end] = b.byte_range();
  return std::max(a_first, b_first + distance) < std::min(a_end, b_end + distance);
}

bool same_elements(const View& a, const View& b) {
  if (a.storage != b.storage || a.offset != b.offset || a.dtype != b.dtype || a.shape != b.shape) {
    return false;
  }
  for (int axis = 0; axis < a.rank(); ++axis) {
    if (a.shape[axis] != 1 && a.strides[axis] != b.strides[axis]) {
      return false;
    }
  }
  return true;
}

}  // namespace tenon::core
