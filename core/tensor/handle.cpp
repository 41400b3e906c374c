// The members of Tensor that only look at the handle.
#include <tenon/residence.hpp>

#include "tensor/internal.hpp"

namespace tenon {

Tensor::Tensor(const Tensor& other) noexcept : data_(other.data_) {
  if (data_ != nullptr) {
    data_->references.fetch_add(1, std::memory_order_relaxed);
  }
}

void Tensor::release() noexcept {
  // The only owner has nobody to agree with, and spares itself the atomic write.
  if (data_->references.load(std::memory_order_acquire) == 1 ||
      data_->references.fetch_sub(1, std::memory_order_acq_rel) == 1) {
    delete data_;
  }
}

DType Tensor::dtype() const { return core::data(*this).dtype; }
const Shape& Tensor::shape() const { return core::data(*this).shape; }
const Shape& Tensor::strides() const { return core::data(*this).strides; }
int Tensor::rank() const { return core::data(*this).rank(); }
std::int64_t Tensor::numel() const { return core::data(*this).elements; }
bool Tensor::is_contiguous() const { return core::data(*this).is_contiguous; }
bool Tensor::is_writable() const { return core::data(*this).is_writable; }

Runtime Tensor::runtime() const {
  return core::Internal::runtime(core::data(*this).storage->shared_host());
}

bool detail::is_for_cpu(const Tensor& x) {
  core::Device* asked = core::data(x).placement.device;
  return asked == nullptr || asked->name() == std::string_view("cpu");
}

bool detail::is_at_hand(const Tensor& x) {
  const core::Storage& storage = *core::data(x).storage;
  return storage.is_at_hand() && !storage.may_have_readers();
}

}  // namespace tenon
