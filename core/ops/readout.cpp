// The members of Tensor that need its value, or say where that is.
#include "autograd/record.hpp"
#include "fusion/deferred.hpp"
#include "ops/checks.hpp"
#include "support/errors.hpp"
#include "tensor/host_copy.hpp"
#include "tensor/internal.hpp"

namespace tenon {

using core::data;

std::string Tensor::device() const {
  core::Device* asked = data(*this).placement.device;
  return asked != nullptr ? asked->name() : "cpu";
}

std::string Tensor::backend_type() const {
  core::evaluate(data(*this).storage);
  return data_->storage->origin.load()->backend();
}

Tensor Tensor::to_backend(std::string_view name) const {
  core::Device* device = data(*this).storage->host().find_available("to_backend", name);
  Tensor result = core::view_of(*this, *data_);
  result.data_->placement = {device, device != nullptr};
  return result;
}

void Tensor::synchronize() const {
  core::evaluate(data(*this).storage);
  if (core::Device* device = data_->storage->resident()) {
    device->synchronize();
  }
}

void Tensor::copy_to(void* target, DType dtype) const {
  const std::shared_ptr<core::Storage>& storage = data(*this).storage;
  const bool fetches_all = storage->state == core::Storage::State::deferred && numel() != 0 &&
                           !storage->is_sliver(data_->byte_range().bytes());
  core::evaluate(storage, fetches_all);
  core::read_out(*data_, target, dtype);
}

void Tensor::copy_item_to(void* target, DType dtype) const {
  if (numel() != 1) {
    core::fail<ShapeError>("item: expected one element, got shape {}", shape());
  }
  copy_to(target, dtype);
}

void Tensor::refuse_vector() const {
  core::fail<OutOfMemoryError>("to_vec: the host has no memory for a tensor of shape {}", shape());
}

HostAccess Tensor::access() const { return {*this, core::lend(data(*this).storage)}; }

void* HostAccess::checked(DType dtype, bool writing) const {
  const core::TensorData& tensor = core::data(tensor_);
  if (dtype != tensor.dtype) {
    core::fail<DTypeError>("access: expected the tensor's type, {}, got {}", tensor.dtype, dtype);
  }
  if (writing) {
    core::check_writable("access", tensor_);
    if (core::is_write_recorded(tensor)) {
      core::fail<GradientError>(
          "access: cannot record writes to the memory of a tensor that requires gradients; ask "
          "for const elements, or write under no_grad");
    }
  }
  return static_cast<std::byte*>(tensor.storage->for_reading(nullptr)) + tensor.offset;
}

}  // namespace tenon
