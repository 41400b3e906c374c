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
  nb::object view = nb::steal(PyMemoryView_FromObject(object.ptr()));
  if (!view.is_valid()) {
    PyErr_Clear();
    return {};
  }
  const Py_buffer& buffer = *PyMemoryView_GET_BUFFER(view.ptr());
  dtype = dtype ? dtype : dtype_in(buffer);
  std::optional<Memory> memory = dtype ? memory_in(buffer, *dtype) : std::nullopt;
  if (!memory) {
    return {};
  }
  memory->release = [owner = view.ptr()] { release_later(owner); };
  Tensor tensor = asarray(std::move(*memory));
  view.release();
  return tensor;
}

}  // namespace tenon::python
