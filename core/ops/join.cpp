// concatenate and stack.
#include <algorithm>
#include <tenon/arrange.hpp>
#include <tenon/creation.hpp>
#include <tenon/views.hpp>

#include "autograd/record.hpp"
#include "ops/checks.hpp"
#include "ops/kernels.hpp"
#include "ops/views.hpp"
#include "support/errors.hpp"

namespace tenon {
namespace core {
namespace {

Request request_for_all(tenon_slot slot, const std::vector<Tensor>& tensors) {
  const std::string_view op = kernel_slots[slot].name;
  if (tensors.empty()) {
    fail<ValueError>("{}: expected at least one tensor", op);
  }
  return make_request(op, slot, tensors);
}

/// Whether a host backend has yet to compute it, and so can write it straight to its place.
bool is_pending_on_host(const Tensor& tensor) {
  const Storage& storage = *data(tensor).storage;
  return storage.state == Storage::State::deferred && storage.holder() == nullptr;
}

Tensor copy_together(const Request& request, tenon_slot slot, const std::vector<Tensor>& tensors,
                     int axis, const Shape& shape) {
  const Composite parts(request);
  DType dtype = boolean;
  for (const Tensor& tensor : tensors) {
    dtype = promote_types(dtype, tensor.dtype());
  }
  if (is_offered(request, slot) && std::ranges::none_of(tensors, is_pending_on_host)) {
    std::vector<View> inputs;
    inputs.reserve(tensors.size());
    for (const Tensor& tensor : tensors) {
      if (tensor.numel() != 0) {
        inputs.push_back(data(tensor.dtype() == dtype ? tensor : asarray(tensor, dtype)));
      }
    }
    const tenon_axis_params params{sizeof params, axis, TENON_REDUCE_NONE};
    Tensor result =
        compute(request, {slot, inputs, &params, shape, dtype}, {TENON_SLOT_COPY, TENON_SLOT_MAP});
    if (result.defined()) {
      return result;
    }
  }
  Tensor result = empty(shape, dtype);
  std::int64_t start = 0;
  for (const Tensor& tensor : tensors) {
    const Tensor piece = slot == TENON_SLOT_STACK ? expand_dims(tensor, axis) : tensor;
    const std::int64_t length = piece.shape()[axis];
    view_of(result, narrowed(data(result), axis, start, length)).assign(piece);
    start += length;
  }
  return result;
}

Tensor join(const Request& request, tenon_slot slot, const std::vector<Tensor>& tensors, int axis,
            const Shape& shape) {
  const Recording recording(request);
  Tensor result = copy_together(request, slot, tensors, axis, shape);
  if (recording) {
    record_join(request, result, tensors, axis);
  }
  return result;
}

}  // namespace
}  // namespace core

Tensor concatenate(const std::vector<Tensor>& tensors, std::int64_t axis) {
  const core::Request request = core::request_for_all(TENON_SLOT_CONCATENATE, tensors);
  const Shape& first = tensors.front().shape();
  const int along = core::checked_axis("concatenate", axis, first.size());
  Shape shape = first;
  std::int64_t total = 0;
  for (const Tensor& tensor : tensors) {
    shape[along] = tensor.shape().size() == first.size() ? tensor.shape()[along] : 0;
    if (tensor.shape() != shape) {
      core::fail<ShapeError>(
          "concatenate: expected shapes that differ only along axis {}, got {} and {}", along,
          first, tensor.shape());
    }
    if (__builtin_add_overflow(total, shape[along], &total)) {
      core::fail<ShapeError>("concatenate: the length of axis {} overflows 64 bits", along);
    }
  }
  shape[along] = total;
  return core::join(request, TENON_SLOT_CONCATENATE, tensors, along, shape);
}

Tensor stack(const std::vector<Tensor>& tensors, std::int64_t axis) {
  const core::Request request = core::request_for_all(TENON_SLOT_STACK, tensors);
  Shape shape = tensors.front().shape();
  const int along = core::checked_axis("stack", axis, shape.size() + 1);
  for (const Tensor& tensor : tensors) {
    if (tensor.shape() != shape) {
      core::fail<ShapeError>("stack: expected tensors of one shape, got {} and {}", shape,
                             tensor.shape());
    }
  }
  shape.insert(along, std::ssize(tensors));
  return core::join(request, TENON_SLOT_STACK, tensors, along, shape);
}

}  // namespace tenon
