#include "tensor/host_copy.hpp"

#include <cstring>

namespace tenon::core {
namespace {

template <class Byte>
struct Cursor {
  Byte* at;
  const Shape& strides;
  DType dtype;

  [[nodiscard]] std::int64_t step(std::size_t axis) const {
    return strides[axis] * itemsize(dtype);
  }
};

void copy_element(const std::byte* source, DType from, std::byte* target, DType to) {
  if (from != to) {
    write_element(read_element(source, from), target, to);
    return;
  }
  visit(to, [&]<class T>() { std::memcpy(target, source, sizeof(T)); });
}

void copy_from_axis(const Shape& shape, std::size_t axis, Cursor<const std::byte> source,
                    Cursor<std::byte> target) {
  if (axis == shape.size()) {
    copy_element(source.at, source.dtype, target.at, target.dtype);
    return;
  }
  const bool is_last = axis + 1 == shape.size();
  if (is_last && source.dtype == target.dtype && source.strides[axis] == 1 &&
      target.strides[axis] == 1) {
    std::memcpy(target.at, source.at, shape[axis] * itemsize(source.dtype));
    return;
  }
  for (std::int64_t i = 0; i < shape[axis]; ++i) {
    const std::byte* from = source.at + (i * source.step(axis));
    std::byte* to = target.at + (i * target.step(axis));
    if (is_last) {
      copy_element(from, source.dtype, to, target.dtype);
    } else {
      copy_from_axis(shape, axis + 1, {from, source.strides, source.dtype},
                     {to, target.strides, target.dtype});
    }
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

std::optional<View> excerpt(const View& view, Device* device) {
  if (!view.storage->is_sliver(0)) {
    return {};
  }
  const ByteRange range = view.byte_range();
  if (!view.storage->claim_part(range, device)) {
    return {};
  }
  View part = view;
  part.storage = std::make_shared<Storage>(view.storage->shared_host(), range.bytes());
  part.offset -= range.first;
  view.storage->copy_out(range, part.storage->for_first_write(nullptr));
  return part;
}

void read_out(const View& source, void* target, DType dtype) {
  if (source.numel() == 0) {
    return;
  }
  if (!source.storage->is_sliver(source.numel() * itemsize(source.dtype))) {
    source.storage->history.note_read();
  }
  const std::optional<View> part = excerpt(source, nullptr);
  const Cursor<const std::byte> start = start_of(part ? *part : source);
  if (source.dtype == dtype && source.is_dense()) {
    std::memcpy(target, start.at, source.numel() * itemsize(dtype));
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
