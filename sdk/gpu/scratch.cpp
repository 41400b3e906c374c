#include "gpu/scratch.hpp"

#include <tenon/plugin/view.hpp>

#include "gpu/device.hpp"

namespace tenon::gpu {

Sizes dense_strides(std::span<const std::int64_t> shape) {
  Sizes strides(shape.size());
  std::int64_t stride = 1;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    strides[axis] = stride;
    stride *= shape[axis];
  }
  return strides;
}

Strided::Strided(const tenon_view& view)
    : buffer(view.buffer),
      byte_offset(view.byte_offset),
      dtype(plugin::dtype(view)),
      shape(view.shape, view.shape + view.rank),
      strides(view.strides, view.strides + view.rank) {}

Strided::operator tenon_view() const {
  return {sizeof(tenon_view),
          static_cast<tenon_dtype>(dtype),
          rank(),
          buffer,
          byte_offset,
          shape.data(),
          strides.data(),
          0};
}

Strided Strided::slice(int axis, std::int64_t first, std::int64_t count) const {
  axis += axis < 0 ? rank() : 0;
  Strided part = *this;
  part.byte_offset += first * strides[axis] * itemsize(dtype);
  part.shape[axis] = count;
  return part;
}

Strided Strided::flipped(int axis) const {
  axis += axis < 0 ? rank() : 0;
  Strided mirror = slice(axis, shape[axis] - 1, shape[axis]);
  mirror.strides[axis] = -strides[axis];
  return mirror;
}

Strided Strided::transposed() const {
  Strided swapped = *this;
  std::swap(swapped.shape[rank() - 1], swapped.shape[rank() - 2]);
  std::swap(swapped.strides[rank() - 1], swapped.strides[rank() - 2]);
  return swapped;
}

Scratch::Scratch(Device& device, DType type, Sizes sizes) : device_(device) {
  dtype = type;
  shape = std::move(sizes);
  strides = dense_strides(shape);
  buffer = device.allocate(bytes());
}

Scratch::Scratch(Device& device, DType type, Sizes sizes, const void* elements)
    : Scratch(device, type, std::move(sizes)) {
  device.upload(buffer, 0, elements, bytes());
}

Scratch::~Scratch() { device_.release(buffer); }

std::int64_t Scratch::bytes() const {
  return (shape.empty() ? 1 : shape.front() * strides.front()) * itemsize(dtype);
}

}  // namespace tenon::gpu
