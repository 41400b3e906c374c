// DLPack 1.x.
#include <algorithm>
#include <memory>

#include "c_api/boundary.hpp"
#include "c_api/native.hpp"
#include "fusion/deferred.hpp"
#include "ops/adopt.hpp"

// Debian's dlpack.h predates this struct, so its layout is spelled out here.
struct DLManagedTensorVersioned {
  std::uint32_t major;
  std::uint32_t minor;
  void* context;
  void (*deleter)(DLManagedTensorVersioned* self);
  std::uint64_t flags;

  void* data;
  std::int32_t device_type;
  std::int32_t device_id;
  std::int32_t rank;
  std::uint8_t type_code;
  std::uint8_t bits;
  std::uint16_t lanes;
  const std::int64_t* shape;
  const std::int64_t* strides;
  std::uint64_t byte_offset;
};

using namespace tenon;
using namespace tenon::c_api;

namespace {

constexpr std::uint64_t read_only = 1;
constexpr std::int32_t cpu_device = 1;
constexpr std::int32_t pinned_device = 3;

std::uint8_t type_code(DType dtype) {
  if (is_integer(dtype)) {
    return is_signed(dtype) ? 0 : 1;
  }
  if (is_float(dtype)) {
    return dtype == bfloat16 ? 4 : 2;
  }
  return is_complex(dtype) ? 5 : 6;
}

DType dtype_in(const DLManagedTensorVersioned& source) {
  const auto* found = std::ranges::find_if(all_dtypes, [&](DType dtype) {
    return type_code(dtype) == source.type_code && 8 * itemsize(dtype) == source.bits;
  });
  if (found == all_dtypes.end() || source.lanes != 1) {
    throw DTypeError("from_dlpack: there is no dtype of code " + std::to_string(source.type_code) +
                     " with " + std::to_string(source.bits) + " bits and " +
                     std::to_string(source.lanes) + " lanes");
  }
  return *found;
}

Memory memory_of(DLManagedTensorVersioned* source) {
  if (source->major != 1) {
    throw BadArgument{"expected DLPack 1.x, got version " + std::to_string(source->major)};
  }
  Memory memory{.data = static_cast<std::byte*>(source->data) + source->byte_offset,
                .dtype = dtype_in(*source),
                .shape = shape_of({source->shape, source->rank}),
                .writable = (source->flags & read_only) == 0};
  if (source->strides != nullptr) {
    memory.strides = shape_of({source->strides, source->rank});
  }
  if (source->deleter != nullptr) {
    memory.release = [source] { source->deleter(source); };
  }
  return memory;
}

/// With a `queue`, the device first waits for the work on it.
Tensor imported(DLManagedTensorVersioned* source, std::optional<void*> queue) {
  Memory memory = memory_of(required(source, "a tensor"));
  if (source->device_type == cpu_device || source->device_type == pinned_device) {
    return asarray(std::move(memory));
  }
  core::Request request = core::make_request("from_dlpack", TENON_SLOT_COPY);
  const auto device = NativeDevice::find(*request.host, source->device_type, source->device_id);
  if (queue) {
    device.take_over(*queue);
  }
  request.named = &device.get();
  request.rule = core::Rule::to_backend;
  return core::adopt(request, std::move(memory), &device.get());
}

struct Export {
  Tensor tensor;
  std::shared_ptr<void> loan;
  DLManagedTensorVersioned managed{};
};

struct Place {
  std::int32_t device_type = cpu_device;
  std::int32_t device_id = 0;
};

Place place_of(core::Device* device) {
  return device != nullptr ? Place{NativeDevice(*device).dlpack_type(), device->index()} : Place{};
}

/// On the host if `device` is null.
DLManagedTensorVersioned* exported(const Tensor& x, core::Device* device, void* queue) {
  const core::TensorData& view = core::data(x);
  const Place place = place_of(device);
  auto loan = device != nullptr ? core::lend(view.storage, *device) : core::lend(view.storage);
  void* start = loan.get();
  if (device != nullptr && view.storage->bytes() != 0) {
    start = NativeDevice(*device).address(start);
    NativeDevice(*device).hand_over(queue);
  }
  auto* owner = new Export{x, std::move(loan)};
  owner->managed = {
      .major = 1,
      .minor = 0,
      .context = owner,
      .deleter = [](DLManagedTensorVersioned* self) { delete static_cast<Export*>(self->context); },
      .flags = x.is_writable() ? 0 : read_only,
      .data = x.numel() != 0 ? static_cast<std::byte*>(start) + view.offset : nullptr,
      .device_type = place.device_type,
      .device_id = place.device_id,
      .rank = x.rank(),
      .type_code = type_code(x.dtype()),
      .bits = static_cast<std::uint8_t>(8 * itemsize(x.dtype())),
      .lanes = 1,
      .shape = x.shape().data(),
      .strides = x.strides().data()};
  return &owner->managed;
}

}  // namespace

tenon_status tenon_from_dlpack(const tenon_runtime* runtime, DLManagedTensorVersioned* source,
                               tenon_tensor** result) {
  return make_in(runtime, result, [&] { return imported(source, {}); });
}

tenon_status tenon_from_dlpack_on(const tenon_runtime* runtime, DLManagedTensorVersioned* source,
                                  void* queue, tenon_tensor** result) {
  return make_in(runtime, result, [&] { return imported(source, queue); });
}

tenon_status tenon_to_dlpack(const tenon_tensor* x, DLManagedTensorVersioned** result) {
  return produce(result, [&] { return exported(tensor(x), nullptr, nullptr); });
}

tenon_status tenon_to_dlpack_on(const tenon_tensor* x, void* queue,
                                DLManagedTensorVersioned** result) {
  return produce(result,
                 [&] { return exported(tensor(x), NativeDevice::place_of(tensor(x)), queue); });
}

tenon_status tenon_dlpack_device(const tenon_tensor* x, std::int32_t* type, std::int32_t* index) {
  return run([&] {
    const Place place = place_of(NativeDevice::place_of(tensor(x)));
    *required(type, "a place for the type") = place.device_type;
    *required(index, "a place for the index") = place.device_id;
  });
}
