#include "ops/index/element.hpp"

#include "autograd/record.hpp"
#include "ops/promotion.hpp"
#include "tensor/host_copy.hpp"

namespace tenon::core {
namespace {

/// In bytes, from the start of the storage. Negative if the indices do not pick an element.
std::int64_t offset_of_element(const View& view, std::span<const Index> indices) {
  if (indices.size() != view.shape.size()) {
    return -1;
  }
  std::int64_t elements = 0;
  for (std::size_t axis = 0; axis < indices.size(); ++axis) {
    const std::int64_t position = indices[axis].position();
    const std::int64_t length = view.shape[axis];
    if (indices[axis].kind() != Index::Kind::integer || position < -length || position >= length) {
      return -1;
    }
    elements += (position < 0 ? position + length : position) * view.strides[axis];
  }
  return view.offset + (elements * itemsize(view.dtype));
}

std::byte* host_address(const View& view, std::int64_t offset) {
  return static_cast<std::byte*>(view.storage->host_copy()) + offset;
}

}  // namespace

Tensor read_element_directly(const Tensor& x, std::span<const Index> indices) {
  const TensorData& source = data(x);
  const std::int64_t offset = offset_of_element(source, indices);
  if (offset < 0 || !source.storage->is_at_hand()) {
    return {};
  }
  const Request request = make_request("copy", TENON_SLOT_COPY, {&x});
  Device* device = request.plain_device();
  if (device == nullptr || is_recorded(request)) {
    return {};
  }
  std::shared_ptr<Storage> storage =
      new_storage(source.storage->shared_host(), itemsize(source.dtype));
  storage->origin.store(device, std::memory_order_relaxed);
  copy_item(host_address(source, offset), storage->for_first_write(device), source.dtype);
  Tensor element = Internal::scalar(std::move(storage), source.dtype, request.placement());
  Internal::data(element).is_element_copy = true;
  return element;
}

bool write_element_directly(const Tensor& x, std::span<const Index> indices, const Operand& value) {
  const TensorData& target = data(x);
  const std::int64_t offset = offset_of_element(target, indices);
  if (offset < 0 || !target.is_writable || target.is_element_copy ||
      !target.storage->is_at_hand() || target.storage->may_have_readers() ||
      is_write_recorded(target)) {
    return false;
  }
  const Request request = make_request("assign", TENON_SLOT_MAP, {&x, value.tensor()});
  Device* device = request.plain_device();
  if (device == nullptr || is_recorded(request)) {
    return false;
  }
  tenon_scalar element;
  if (value.tensor() == nullptr) {
    element = checked_element(request.op(), value.scalar(), target.dtype);
  } else if (const TensorData& source = data(*value.tensor());
             source.rank() == 0 && source.dtype == target.dtype && source.storage->is_at_hand()) {
    copy_item(host_address(source, source.offset), element.bytes, source.dtype);
  } else {
    return false;
  }
  Damage damage = Damage::none;
  Write write(target, device, {.skips_elements = true}, damage);
  copy_item(element.bytes, static_cast<std::byte*>(write.buffer()) + offset, target.dtype);
  write.finish();
  target.storage->origin.store(device, std::memory_order_relaxed);
  return true;
}

}  // namespace tenon::core
