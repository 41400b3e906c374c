#include "ops/at_once.hpp"

#include <algorithm>
#include <array>

#include "autograd/record.hpp"
#include "routing/call.hpp"
#include "tensor/write.hpp"

namespace tenon::core {
namespace {

Device* device_at_once(const Request& request, const PlainCall& call, std::int64_t elements) {
  Device* device = request.plain_device();
  if (device == nullptr || elements == 0 || is_recorded(request) ||
      !device->declared().takes(call.slot, call.values) ||
      device->declared().negotiated[call.slot]) {
    return nullptr;
  }
  for (const View* input : call.inputs) {
    if (!input->storage->is_at_hand()) {
      return nullptr;
    }
    elements = std::max(elements, input->numel());
  }
  const bool stays =
      request.named != nullptr || elements < request.host->preferences().calls_stay_below;
  return stays ? device : nullptr;
}

tenon_status run_at_once(Device& device, const PlainCall& call, const View& output, void* buffer,
                         Message& message) {
  std::array<tenon_view, 4> views;
  const std::array<const tenon_view*, 4> pointers{views.data(), &views[1], &views[2], &views[3]};
  std::size_t count = 0;
  for (const View* input : call.inputs) {
    views[count++] = abi_view(*input, input->storage->host_copy());
  }
  views[count] = abi_view(output, buffer);
  Shape strides;
  if (call.output_shape != nullptr) {
    strides = dense_strides(*call.output_shape);
    views[count].rank = static_cast<std::int32_t>(strides.size());
    views[count].shape = call.output_shape->data();
    views[count].strides = strides.data();
  }
  const tenon_status status = device.run_anew(
      abi_call(call.slot, {pointers.data(), count + 1}, count, call.params), message);
  if (status == TENON_OK) {
    output.storage->origin.store(&device, std::memory_order_relaxed);
    device.counters.calls[call.slot].add();
  }
  return status;
}

}  // namespace

Tensor compute_at_once(const Request& request, const PlainCall& call, const Shape& shape,
                       DType dtype) {
  Device* device = device_at_once(request, call, count(shape));
  if (device == nullptr) {
    return {};
  }
  Tensor result = request.result(request.new_view(shape, dtype));
  const View& output = data(result);
  void* buffer = nullptr;
  try {
    buffer = output.storage->for_first_write(device);
  } catch (const Error&) {
    return {};
  }
  Message message;
  if (run_at_once(*device, call, output, buffer, message) != TENON_OK) {
    return {};
  }
  return result;
}

bool scatter_at_once(const Request& request, const PlainCall& call, const View& target) {
  Storage& storage = *target.storage;
  Device* device = device_at_once(request, call, target.numel());
  if (device == nullptr || !storage.is_at_hand() || storage.may_have_readers()) {
    return false;
  }
  Damage damage = Damage::none;
  return spoiling_on_failure(storage, damage, [&] {
    Write write(target, device, {.reads_old_value = true, .skips_elements = true}, damage);
    Message message;
    const tenon_status status = run_at_once(*device, call, target, write.buffer(), message);
    if (status == TENON_OK) {
      write.finish();
    } else if (status != TENON_DECLINED) {
      write.fail();
    }
    if (damage != Damage::none) {
      device->check(status, request.op(), message);
    }
    return status == TENON_OK;
  });
}

}  // namespace tenon::core
