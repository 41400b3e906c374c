#include "tensor/host_copy.hpp"

#include <cstring>

namespace tenon::core {
namespace {

/// Calls `body` with the size of an element as a constant.
template <class Body>
void with_itemsize(DType dtype, const Body& body) {
  switch (itemsize(dtype)) {
    case 1:
      return body(std::integral_constant<std::size_t, 1>());
    case 2:
      return body(std::integral_constant<std::size_t, 2>());
    case 4:
      return body(std::integral_constant<std::size_t, 4>());
    case 8:
      return body(std::integral_constant<std::size_t, 8>());
    default:
      return body(std::integral_constant<std::size_t, 16>());
  }
}

template <class Byte>
struct Cursor {
  Byte* at;
  const Shape& strides;
  DType dtype;

  [[nodiscard]] std::int64_t step(std::size_t axis) const {
    return strides[axis] * itemsize(dtype);
  }
};

void copy_line(std::int64_t length, std::size_t axis, Cursor<const std::byte> source,
               Cursor<std::byte> target) {
  const std::int64_t source_step = source.step(axis);
  const std::int64_t target_step = target.step(axis);
  if (source.dtype != target.dtype) {
    for (std::int64_t i = 0; i < length; ++i) {
      convert_item(source.at + (i * source_step), source.dtype, target.at + (i * target_step),
                   target.dtype);
    }
  } else if (source.strides[axis] == 1 && target.strides[axis] == 1) {
    std::memcpy(target.at, source.at, length * source_step);
  } else {
    with_itemsize(source.dtype, [&](auto size) {
      for (std::int64_t i = 0; i < length; ++i) {
        std::memcpy(target.at + (i * target_step), source.at + (i * source_step), size);
      }
    });
  }
}

void copy_from_axis(const Shape& shape, std::size_t axis, Cursor<const std::byte> source,
                    Cursor<std::byte> target) {
  if (axis == shape.size()) {
    convert_item(source.at, source.dtype, target.at, target.dtype);
    return;
  }
  if (axis + 1 == shape.size()) {
    copy_line(shape[axis], axis, source, target);
    return;
  }
  for (std::int64_t i = 0; i < shape[axis]; ++i) {
    const std::byte* from = source.at + (i * source.step(axis));
    std::byte* to = target.at + (i * target.step(axis));
    copy_from_axis(shape, axis + 1, {from, source.strides, source.dtype},
                   {to, target.strides, target.dtype});
  }
}

Cursor<const std::byte> start_of(const View& view) {
  const auto* base = static_cast<const std::byte*>(view.storage->for_reading(nullptr));
  return {base + view.offset, view.strides, view.dtype};
}

}  // namespace

Scalar read_element(const void* element, DType dtype) {
  return visit(dtype, [&]<class T>() {
    T value;
    std::memcpy(static_cast<void*>(&value), element, sizeof value);
    return Scalar(value);
  });
}

void write_element(const Scalar& value, void* element, DType dtype) {
  visit(dtype, [&]<class T>() {
    const T converted = value.as<T>();
    std::memcpy(element, &converted, sizeof converted);
  });
}

void copy_item(const void* source, void* target, DType dtype) {
  with_itemsize(dtype, [&](auto size) { std::memcpy(target, source, size); });
}

void convert_item(const void* source, DType from, void* target, DType to) {
  if (from == to) {
    copy_item(source, target, to);
  } else {
    write_element(read_element(source, from), target, to);
  }
}

std::optional<View> excerpt(const View& view, Device* device) {
  if (!view.storage->is_sliver(0)) {
    return {};
  }
  const ByteRange range = view.byte_range();
  if (!view.storage->claim_part(range, device)) {
    return {};
  }
  View part = view;
  part.storage = new_storage(view.storage->shared_host(), range.bytes());
  part.offset -= range.first;
  view.storage->copy_out(range, part.storage->for_first_write(nullptr));
  return part;
}

void read_out(const View& source, void* target, DType dtype) {
  const std::int64_t elements = source.numel();
  if (elements == 0) {
    return;
  }
  if (!source.storage->is_sliver(elements * itemsize(source.dtype))) {
    source.storage->history.note_read();
  }
  if (elements == 1 && source.storage->is_on_host()) {
    convert_item(start_of(source).at, source.dtype, target, dtype);
    return;
  }
  const std::optional<View> part = excerpt(source, nullptr);
  const Cursor<const std::byte> start = start_of(part ? *part : source);
  if (source.dtype == dtype && source.is_dense()) {
    std::memcpy(target, start.at, elements * itemsize(dtype));
    return;
  }
  const Shape strides = dense_strides(source.shape);
  copy_from_axis(source.shape, 0, start, {static_cast<std::byte*>(target), strides, dtype});
}

void copy_on_host(const View& source, const View& target, Damage& damage) {
  const Cursor<const std::byte> start = start_of(source);
  Write write(target, nullptr, {}, damage);
  auto* base = static_cast<std::byte*>(write.buffer());
  copy_from_axis(source.shape, 0, start, {base + target.offset, target.strides, target.dtype});
  write.finish();
}

}  // namespace tenon::core
