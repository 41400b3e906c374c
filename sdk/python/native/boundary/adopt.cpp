// Tensors on the memory of others, through the buffer protocol.
#include <algorithm>
#include <cstring>
#include <tenon/creation.hpp>

#include "native/boundary/mail.hpp"
#include "native/boundary/slots.hpp"
#include "native/boundary/values.hpp"

namespace tenon::python {
namespace {

std::optional<DType> dtype_in(const Py_buffer& buffer) {
  std::string_view format = buffer.format;
  if (format.starts_with('@') || format.starts_with('=') || format.starts_with('<')) {
    format.remove_prefix(1);
  }
  // The width of an integer's letter depends on the prefix.
  const auto is_among = [&](std::string_view letters) {
    return format.size() == 1 && letters.find(format) != std::string_view::npos;
  };
  for (const DType dtype : all_dtypes) {
    if (itemsize(dtype) == buffer.itemsize && dtype != bfloat16 &&
        (is_integer(dtype) ? is_among(is_signed(dtype) ? "bhilqn" : "BHILQN")
                           : format == format_of(dtype))) {
      return dtype;
    }
  }
  return std::nullopt;
}

/// NumPy takes any byte but 0 for true, and kernels only 1.
bool has_only_bits(const std::uint8_t* first, const Memory& memory, std::size_t axis = 0) {
  if (axis == memory.shape.size()) {
    return *first <= 1;
  }
  const std::int64_t stride = memory.strides.value()[axis];
  const std::int64_t length =
      stride == 0 ? std::min<std::int64_t>(memory.shape[axis], 1) : memory.shape[axis];
  std::uint64_t seen = 0;
  std::int64_t place = 0;
  for (; stride == 1 && axis + 1 == memory.shape.size() && place + 8 <= length; place += 8) {
    std::uint64_t word = 0;
    std::memcpy(&word, first + place, 8);
    seen |= word;
  }
  for (; place < length; ++place) {
    seen |= has_only_bits(first + (place * stride), memory, axis + 1) ? 0 : 2;
  }
  return (seen & 0xFEFEFEFEFEFEFEFE) == 0;
}

std::optional<Memory> memory_in(const Py_buffer& buffer, DType dtype) {
  Memory memory{.data = buffer.buf, .dtype = dtype, .writable = buffer.readonly == 0};
  Shape& strides = memory.strides.emplace();
  bool fits = buffer.suboffsets == nullptr && buffer.itemsize == itemsize(dtype) &&
              reinterpret_cast<std::intptr_t>(buffer.buf) % itemsize(part_dtype(dtype)) == 0;
  for (int axis = 0; axis < buffer.ndim; ++axis) {
    memory.shape.push_back(buffer.shape[axis]);
    strides.push_back(buffer.strides[axis] / buffer.itemsize);
    fits = fits && (buffer.shape[axis] <= 1 || buffer.strides[axis] % buffer.itemsize == 0);
  }
  fits = fits && (dtype != boolean || buffer.len == 0 ||
                  has_only_bits(static_cast<const std::uint8_t*>(buffer.buf), memory));
  return fits ? std::optional(std::move(memory)) : std::nullopt;
}

/// It borrows from the array.
Py_buffer buffer_of_ndarray(nb::handle object, DType dtype) {
  const Ndarray& array = *reinterpret_cast<Ndarray*>(object.ptr());
  Py_ssize_t bytes = itemsize(dtype);
  for (const Py_ssize_t length : std::span(array.shape, array.rank)) {
    bytes *= length;
  }
  const int rights = array.flags & (Ndarray::is_writable | Ndarray::warns_on_write);
  return {.buf = array.data,
          .len = bytes,
          .itemsize = itemsize(dtype),
          .readonly = rights == Ndarray::is_writable ? 0 : 1,
          .ndim = array.rank,
          .shape = array.shape,
          .strides = array.strides};
}

/// The tensor keeps a reference to `owner`.
Tensor adopt_buffer(const Py_buffer& buffer, DType dtype, nb::handle owner) {
  std::optional<Memory> memory = memory_in(buffer, dtype);
  if (!memory) {
    return {};
  }
  nb::object kept = nb::borrow(owner);
  memory->release = [object = owner.ptr()] { release_later(object); };
  Tensor tensor = asarray(std::move(*memory));
  kept.release();
  return tensor;
}

}  // namespace

const char* format_of(DType dtype) {
  constexpr std::array<const char*, all_dtypes.size()> formats{
      "?", "b", "h", "i", "l", "B", "H", "I", "L", "e", nullptr, "f", "d", "Zf", "Zd"};
  return formats[static_cast<std::size_t>(dtype)];
}

Tensor bits_of(const Tensor& x) {
  return run([&] {
    const HostAccess access = x.access();
    return asarray(Memory{const_cast<BFloat16*>(access.data<const BFloat16>()), uint16, x.shape(),
                          x.strides(), x.is_writable(), [access] { release_later([access] {}); }});
  });
}

Tensor adopt(nb::handle object, std::optional<DType> dtype) {
  // The buffer protocol would have NumPy spell out the format first.
  if (const auto own = !dtype && is_ndarray(object) ? ndarray_dtype(object) : std::nullopt) {
    return adopt_buffer(buffer_of_ndarray(object, *own), *own, object);
  }
  const nb::object view = nb::steal(PyMemoryView_FromObject(object.ptr()));
  if (!view.is_valid()) {
    PyErr_Clear();
    return {};
  }
  const Py_buffer& buffer = *PyMemoryView_GET_BUFFER(view.ptr());
  dtype = dtype ? dtype : dtype_in(buffer);
  return dtype ? adopt_buffer(buffer, *dtype, view) : Tensor();
}

Tensor copy_of_small(nb::handle array) {
  constexpr std::int64_t most_bytes = 4096;
  const std::optional<DType> dtype = ndarray_dtype(array);
  if (!dtype || (reinterpret_cast<Ndarray*>(array.ptr())->flags & Ndarray::is_dense) == 0) {
    return {};
  }
  const Py_buffer buffer = buffer_of_ndarray(array, *dtype);
  if (buffer.len == 0 || buffer.len > most_bytes || buffer.ndim > TENON_MAX_RANK) {
    return {};
  }
  return from_memory(buffer.buf, buffer.len / buffer.itemsize, *dtype,
                     Shape(std::span(buffer.shape, buffer.ndim)));
}

}  // namespace tenon::python
