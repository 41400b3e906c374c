// The kernels that do a whole composition in one call, on the backends that have them.
#pragma once

#include "autograd/record.hpp"
#include "fusion/fusion.hpp"

namespace tenon::core {

/// Whether the backend that will get work on `operand` may have the kernel. If not, the caller
/// composes at once, and prepares nothing for it.
inline bool may_have_shortcut(const Request& request, tenon_slot slot, const Tensor& operand) {
  const Device* device = request.named != nullptr ? request.named : data(operand).storage->holder();
  return device == nullptr || device->has(slot);
}

/// False if the caller has to compose the result after all. No gradient is recorded.
inline bool run_shortcut(const Request& request, const Call& call) {
  const Recording nothing_to_record(request);
  return run_kernel(request, call, {TENON_SLOT_MAP, TENON_SLOT_GATHER});
}

/// The same for one output, which holds nothing in that case.
inline Tensor by_shortcut(const Request& request, tenon_slot slot, std::span<const View> inputs,
                          const void* params, const Shape& shape, DType dtype) {
  View output = request.new_view({count(shape)}, dtype);
  if (!run_shortcut(request, {slot, inputs, {&output, 1}, params})) {
    return {};
  }
  if (shape.size() != 1) {
    output.shape = shape;
    output.strides = dense_strides(shape);
  }
  return request.result(std::move(output));
}

}  // namespace tenon::core
