#include "ops/assign.hpp"

#include <tenon/views.hpp>

#include "ops/checks.hpp"
#include "ops/steps.hpp"
#include "support/errors.hpp"

namespace tenon {
namespace core {

void assign(std::string_view op, const Tensor& target, const Operand& value) {
  const Request request = request_for(op, {&value, 1}, &target);
  check_writable(request.op(), target);
  if (const Tensor* source = value.tensor()) {
    if (is_complex(source->dtype()) && !is_complex(target.dtype())) {
      fail<DTypeError>("{}: cannot write {} to a {} tensor; take its real part first", request.op(),
                       source->dtype(), target.dtype());
    }
    if (source->rank() > target.rank() && source->shape()[0] == 1) {
      assign(op, target, squeeze(*source, 0));
      return;
    }
  }
  Step step = conversion(request, value, target.dtype());
  deliver(request, step, &target);
}

void check_reaches_source(std::string_view op, const Tensor& x) {
  if (data(x).is_element_copy && data(x).references == 1) {
    fail<ValueError>(
        "{}: x[i] is a copy of one element, so this would not change x; "
        "use x.set({{i}}, value)",
        op);
  }
}

}  // namespace core

void Tensor::assign(const Operand& value) const& { core::assign("assign", *this, value); }

void Tensor::assign(const Operand& value) const&& {
  core::check_reaches_source("assign", *this);
  core::assign("assign", *this, value);
}

}  // namespace tenon
