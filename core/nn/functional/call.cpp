#include "nn/functional/call.hpp"

#include <algorithm>
#include <tenon/views.hpp>

#include "ops/kernels.hpp"
#include "ops/promotion.hpp"

namespace tenon::nn {
namespace {

core::Request request_of(std::string_view op, std::initializer_list<const Tensor*> operands,
                         tenon_slot slot) {
  core::SmallVector<const Tensor*, 8> given;
  for (const Tensor* operand : operands) {
    if (given.empty() || operand->defined()) {
      given.push_back(operand);
    }
  }
  return core::make_request(op, slot, std::span(given.data(), given.size()));
}

}  // namespace

Call::Call(std::string_view op, std::initializer_list<const Tensor*> operands, tenon_slot slot)
    : request_(request_of(op, operands, slot)), parts_(request_) {}

void Call::check_real(const Tensor& x) const {
  if (is_complex(x.dtype())) {
    fail<DTypeError>("{}: expected real numbers, got {}", op(), x.dtype());
  }
}

Tensor Call::widened(const Tensor& x) const {
  if (!x.defined()) {
    return {};
  }
  check_real(x);
  return asarray(x, core::working_dtype(x.dtype()));
}

void Call::check_shape(std::string_view what, const Tensor& x, const Shape& shape) const {
  if (x.defined() && x.shape() != shape) {
    fail<ShapeError>("{}: expected {} of shape {}, got {}", op(), what, shape, x.shape());
  }
}

std::int64_t Call::check_positions(std::string_view what, const Tensor& x, std::int64_t count,
                                   std::optional<std::int64_t> ignored) const {
  if (!is_integer(x.dtype())) {
    fail<DTypeError>("{}: expected each {} to be an integer, got {}", op(), what, x.dtype());
  }
  std::int64_t passed_over = 0;
  for (const std::int64_t position : x.to_vec<std::int64_t>()) {
    if (position == ignored) {
      ++passed_over;
    } else if (position < 0 || position >= count) {
      fail<IndexError>("{}: expected each {} from 0 to {}, got {}", op(), what, count - 1,
                       position);
    }
  }
  return passed_over;
}

Tensor narrowed_like(const Tensor& result, std::initializer_list<const Tensor*> operands) {
  const DType dtype = (*operands.begin())->dtype();
  const bool narrows = is_half(dtype) && std::ranges::all_of(operands, [&](const Tensor* operand) {
                         return !operand->defined() || operand->dtype() == dtype;
                       });
  return narrows ? asarray(result, dtype) : result;
}

Tensor along_channels(const Tensor& vector, int axes_after) {
  if (!vector.defined() || axes_after == 0) {
    return vector;
  }
  Shape shape = Shape::filled(axes_after + 1, 1);
  shape[0] = vector.numel();
  return reshape(vector, shape);
}

Tensor gather(const Tensor& x, const Tensor& positions, int axis) {
  const auto forward = [&](Context& context) {
    context.save(positions);
    const core::Request request = core::make_request("take", TENON_SLOT_GATHER, {&x, &positions});
    const tenon_axis_params params{sizeof params, axis, TENON_REDUCE_NONE};
    const std::array<core::View, 2> inputs{core::data(x), core::data(positions)};
    return compute(request, {TENON_SLOT_GATHER, inputs, &params, positions.shape(), x.dtype()});
  };
  const auto backward = [axis, length = x.size(axis)](const Context& context, const Tensor& g) {
    return Gradients{scatter(g, context.saved(0), axis, length, true), {}};
  };
  return autograd::apply("take", {x, positions}, forward, backward);
}

Tensor scatter(const Tensor& values, const Tensor& positions, int axis, std::int64_t length,
               bool may_repeat) {
  const auto forward = [&](Context& context) {
    context.save(positions);
    const core::Request request =
        core::make_request("put", TENON_SLOT_SCATTER, {&values, &positions});
    const core::Composite parts(request);
    Shape shape = values.shape();
    shape[axis] = length;
    Tensor result = zeros(shape, values.dtype());
    if (values.numel() != 0) {
      const tenon_axis_params params{sizeof params, axis,
                                     may_repeat ? TENON_REDUCE_SUM : TENON_REDUCE_NONE};
      const std::array<core::View, 2> inputs{core::data(values), core::data(positions)};
      const core::View& output = core::data(result);
      run_kernel(request, {TENON_SLOT_SCATTER, inputs, {&output, 1}, &params, true});
    }
    return result;
  };
  const auto backward = [axis](const Context& context, const Tensor& g) {
    return Gradients{gather(g, context.saved(0), axis), {}};
  };
  return autograd::apply("put", {values, positions}, forward, backward);
}

}  // namespace tenon::nn
