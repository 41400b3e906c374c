// The kernels that do a whole composition in one call, on the backends that have them.
#pragma once

#include <algorithm>
#include <array>

#include "autograd/record.hpp"
#include "fusion/fusion.hpp"
#include "ops/at_once.hpp"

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

/// The same for one output, a vector of `length`, which holds nothing in that case.
inline Tensor by_shortcut(const Request& request, const PlainCall& call, std::int64_t length,
                          DType dtype) {
  if (Tensor result = compute_at_once(request, call, {length}, dtype); result.defined()) {
    return result;
  }
  std::array<View, 3> inputs;
  std::ranges::transform(call.inputs, inputs.begin(), [](const View* input) { return *input; });
  View output = request.new_view({length}, dtype);
  if (!run_shortcut(request,
                    {call.slot, {inputs.data(), call.inputs.size()}, {&output, 1}, call.params})) {
    return {};
  }
  return request.result(std::move(output));
}

/// A shortcut's result, if there is one, in the user's shape.
inline Tensor shaped_as(Tensor vector, const Shape& shape) {
  return vector.defined() && shape.size() != 1 ? vector.reshape(shape) : std::move(vector);
}

}  // namespace tenon::core
