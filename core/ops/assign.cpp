#include "ops/assign.hpp"

#include <tenon/views.hpp>

#include "ops/checks.hpp"
#include "ops/steps.hpp"

namespace tenon {
namespace core {

void assign(std::string_view op, const Tensor& target, const Operand& value) {
  const Request request = request_for(op, {&value, 1}, &target);
  check_writable(request.op(), target);
  if (const Tensor* source = value.tensor()) {
    check_keeps_imaginary(request.op(), source->dtype(), target.dtype());
    if (source->rank() > target.rank() && source->shape()[0] == 1) {
      assign(op, target, squeeze(*source, 0));
      return;
    }
  }
  Step step = conversion(request, value, target.dtype());
  deliver(request, step, &target);
}

void release_from_source(const Tensor& x) {
  if (data(x).is_element_copy) {
    Internal::data(x).is_element_copy = false;
  }
}

}  // namespace core

void Tensor::assign(Operand value) const& {
  core::release_from_source(*this);
  core::assign("assign", *this, value);
}

void Tensor::assign(Operand value) const&& { core::assign("assign", *this, value); }

}  // namespace tenon
