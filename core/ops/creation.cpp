// Tensors from the caller's data, and uninitialised or constant ones.
#include <algorithm>
#include <cstring>
#include <tenon/creation.hpp>
#include <tenon/views.hpp>

#include "ops/adopt.hpp"
#include "ops/checks.hpp"
#include "ops/promotion.hpp"
#include "ops/steps.hpp"
#include "support/errors.hpp"

namespace tenon {
namespace core {
namespace {

/// So few may not need the backend's allocator at all.
constexpr std::int64_t most_bytes_cleared_by_host = 256;

/// A new tensor's memory on the host, to be filled in.
std::byte* host_bytes(const Request& request, const View& view) {
  Device& device = settle(request, view);
  Device* allocator = device.has_own_memory() ? nullptr : &device;
  return static_cast<std::byte*>(view.storage->for_first_write(allocator));
}

Shape shape_of(const Nested& values) {
  Shape shape;
  for (const Nested* level = &values; level->is_list(); level = level->items().data()) {
    shape.push_back(std::ssize(level->items()));
    if (level->items().empty()) {
      break;
    }
  }
  return shape;
}

void flatten(const Nested& values, const Shape& shape, std::size_t axis, std::vector<Scalar>& all) {
  const bool wants_list = axis < shape.size();
  if (values.is_list() != wants_list || (wants_list && std::ssize(values.items()) != shape[axis])) {
    fail<ShapeError>("array: expected lists of one shape, {}, but they differ at depth {}", shape,
                     axis);
  }
  if (!wants_list) {
    all.push_back(values.value());
  }
  for (const Nested& item : values.items()) {
    flatten(item, shape, axis + 1, all);
  }
}

DType widest(const std::vector<Scalar>& values) {
  DType dtype = values.empty() ? float64 : boolean;
  for (const Scalar& value : values) {
    dtype = promote_types(dtype, value.dtype());
  }
  return dtype;
}

/// Never a fallback: where the backend has no way to do it, the host clears memory of its own.
Tensor make_zeros(const Request& request, const Shape& shape, DType dtype) {
  View view = request.new_view(shape, dtype);
  const std::int64_t bytes = view.storage->bytes();
  Device& device = settle(request, view);
  if (bytes <= most_bytes_cleared_by_host && &device == request.plain_device()) {
    std::memset(view.storage->for_first_write(&device), 0, bytes);
    return request.result(std::move(view));
  }
  const Declaration& declared = device.declared();
  const bool may_try =
      bytes != 0 && bytes <= declared.max_buffer_bytes && !Route(request, {}).is_fallback(device);
  if (may_try && device.table().zeros != nullptr && device.table().release != nullptr) {
    // If it cannot, one of the other ways either works or meets the same trouble and reports it.
    if (attempt([&] { view.storage->adopt(&device, Buffer::on_device(device, bytes, true)); })) {
      return request.result(std::move(view));
    }
  }
  if (may_try && declared.takes(TENON_SLOT_MAP, dtype) && !declared.negotiated[TENON_SLOT_MAP]) {
    return filled(request, shape, 0, dtype);
  }
  std::memset(host_bytes(request, view), 0, bytes);
  return request.result(std::move(view));
}

Tensor make_empty(const Request& request, const Shape& shape, DType dtype) {
  if (dtype == boolean) {
    return make_zeros(request, shape, dtype);  // Kernels count on a bool being 0 or 1.
  }
  View view = request.new_view(shape, dtype);
  // A device with its own memory allocates at the first write, which may well be on the host.
  if (Device& device = settle(request, view); !device.has_own_memory()) {
    view.storage->for_first_write(&device);
  }
  return request.result(std::move(view));
}

void check_adoptable(const Memory& memory, const Shape& strides) {
  if (strides.size() != memory.shape.size()) {
    fail<ShapeError>("asarray: expected a stride for each axis of {}, got {}", memory.shape,
                     strides);
  }
  std::int64_t reach = itemsize(memory.dtype);
  for (std::size_t axis = 0; axis < strides.size(); ++axis) {
    std::int64_t span = 0;
    if (__builtin_mul_overflow(strides[axis], memory.shape[axis] * itemsize(memory.dtype), &span) ||
        span == std::numeric_limits<std::int64_t>::min() ||
        __builtin_add_overflow(reach, std::abs(span), &reach)) {
      fail<ShapeError>("asarray: the strides {} overflow 64 bits", strides);
    }
  }
  if (memory.data == nullptr && count(memory.shape) != 0) {
    fail<ValueError>("asarray: expected memory for shape {}, got a null pointer", memory.shape);
  }
  const std::int64_t alignment = itemsize(part_dtype(memory.dtype));
  if (reinterpret_cast<std::intptr_t>(memory.data) % alignment != 0) {
    fail<ValueError>("asarray: expected {} memory aligned to {} bytes; copy it with from_memory",
                     memory.dtype, alignment);
  }
}

bool repeats_elements(const View& view) {
  for (int axis = 0; axis < view.rank(); ++axis) {
    if (view.strides[axis] == 0 && view.shape[axis] > 1) {
      return true;
    }
  }
  return false;
}

Request request_like(std::string_view op, const Tensor& x) {
  return make_request(op, TENON_SLOT_MAP, {&x});
}

}  // namespace

Tensor adopt(const Request& request, Memory memory, Device* device) {
  checked_bytes("asarray", memory.shape, memory.dtype);
  View view{nullptr, memory.dtype, memory.shape,
            memory.strides.value_or(dense_strides(memory.shape))};
  check_adoptable(memory, view.strides);
  const auto [first, end] = view.byte_range();
  view.offset = -first;
  view.storage = new_storage(request.host_reference(), end - first);
  settle(request, view);
  void* start = static_cast<std::byte*>(memory.data) + first;
  if (device != nullptr && first < end) {
    view.storage->adopt(
        device, Buffer::from_native(*device, start, end - first, std::move(memory.release)));
    view.storage->lend(device);
  } else {
    view.storage->adopt_lent(Buffer::adopted(start, std::move(memory.release)));
  }
  const bool is_writable = memory.writable && !repeats_elements(view);
  Tensor result = request.result(std::move(view));
  Internal::data(result).is_writable = is_writable;
  return result;
}

}  // namespace core

using core::make_request;
using core::Request;
using core::View;

Tensor array(const Nested& values, std::optional<DType> dtype) {
  const Request request = make_request("array", TENON_SLOT_COPY);
  const Shape shape = core::shape_of(values);
  core::checked_bytes("array", shape, uint8);
  std::vector<Scalar> all;
  core::flatten(values, shape, 0, all);
  View view = request.new_view(shape, dtype.value_or(core::widest(all)));
  std::byte* element = core::host_bytes(request, view);
  for (const Scalar& value : all) {
    std::memcpy(element, core::checked_element("array", value, view.dtype).bytes,
                itemsize(view.dtype));
    element += itemsize(view.dtype);
  }
  return request.result(std::move(view));
}

Tensor from_memory(const void* data, std::int64_t count, DType dtype, const Shape& shape) {
  const Request request = make_request("from_memory", TENON_SLOT_COPY);
  if (count < 0 || (data == nullptr && count != 0)) {
    core::fail<ValueError>("from_memory: expected {} elements, got no such memory", count);
  }
  View view = request.new_view(core::inferred_shape("from_vec", shape, count), dtype);
  std::byte* target = core::host_bytes(request, view);
  const auto* source = static_cast<const std::byte*>(data);
  if (dtype == boolean) {
    std::transform(source, source + count, target,
                   [](std::byte one) { return static_cast<std::byte>(one != std::byte{0}); });
  } else {
    std::copy_n(source, view.storage->bytes(), target);
  }
  return request.result(std::move(view));
}

Tensor asarray(Memory memory) {
  return core::adopt(make_request("asarray", TENON_SLOT_COPY), std::move(memory), nullptr);
}

Tensor asarray(const Tensor& x, std::optional<DType> dtype) {
  return dtype.value_or(x.dtype()) == x.dtype() ? x : astype(x, *dtype);
}

Tensor empty(const Shape& shape, DType dtype) {
  return core::make_empty(make_request("empty", TENON_SLOT_MAP), shape, dtype);
}

Tensor zeros(const Shape& shape, DType dtype) {
  return core::make_zeros(make_request("zeros", TENON_SLOT_MAP), shape, dtype);
}

Tensor ones(const Shape& shape, DType dtype) {
  return core::filled(make_request("ones", TENON_SLOT_MAP), shape, 1, dtype);
}

Tensor full(const Shape& shape, Scalar value, std::optional<DType> dtype) {
  return core::filled(make_request("full", TENON_SLOT_MAP), shape, value,
                      dtype.value_or(value.dtype()));
}

Tensor empty_like(const Tensor& x, std::optional<DType> dtype) {
  return core::make_empty(core::request_like("empty", x), x.shape(), dtype.value_or(x.dtype()));
}

Tensor zeros_like(const Tensor& x, std::optional<DType> dtype) {
  return core::make_zeros(core::request_like("zeros", x), x.shape(), dtype.value_or(x.dtype()));
}

Tensor ones_like(const Tensor& x, std::optional<DType> dtype) {
  return core::filled(core::request_like("ones", x), x.shape(), 1, dtype.value_or(x.dtype()));
}

Tensor full_like(const Tensor& x, Scalar value, std::optional<DType> dtype) {
  return core::filled(core::request_like("full", x), x.shape(), value, dtype.value_or(x.dtype()));
}

Tensor copy(const Tensor& x) {
  // At once, since a copy is often made to let go of a large source.
  const Request request = make_request("copy", TENON_SLOT_COPY, {&x});
  return core::map(request, core::conversion(request, x, x.dtype()), core::When::now);
}

Tensor astype(Operand x, DType dtype) {
  const Request request = core::request_for("astype", {&x, 1});
  return core::map(request, core::conversion(request, x, dtype));
}

Tensor Tensor::astype(DType dtype) const { return tenon::astype(*this, dtype); }
Tensor Tensor::copy() const { return tenon::copy(*this); }

}  // namespace tenon
