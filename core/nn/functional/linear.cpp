// The functions that are linear in their input. A bias stays deferred, and so joins what follows.
#include <algorithm>
#include <tenon/elementwise.hpp>
#include <tenon/linalg.hpp>
#include <tenon/nn/functional.hpp>
#include <tenon/reductions.hpp>
#include <tenon/views.hpp>

#include "nn/functional/call.hpp"
#include "ops/checks.hpp"
#include "ops/steps.hpp"

namespace tenon::nn {
namespace {

/// With all axes but the last as one, so that a batch makes one large product.
Tensor as_rows(const Tensor& x) {
  if (x.rank() == 2) {
    return x;
  }
  return reshape(x, {core::count(core::part_of(x.shape(), 0, x.rank() - 1)), x.shape().back()});
}

/// x's last axis times a matrix.
Tensor times_matrix(const Tensor& x, const Tensor& matrix) {
  Tensor product = matmul(as_rows(x), matrix);
  if (x.rank() == 2) {
    return product;
  }
  Shape shape = x.shape();
  shape[shape.size() - 1] = matrix.shape().back();
  return reshape(product, shape);
}

Tensor conjugated(const Tensor& x) { return is_complex(x.dtype()) ? conj(x) : x; }

/// The weight's gradient comes out in the weight's own layout, which a composition's would not.
Gradients linear_backward(const Context& context, const Tensor& g) {
  Gradients gradients(3);
  if (context.needs_grad(0)) {
    gradients[0] = times_matrix(g, conjugated(context.saved(1)));
  }
  if (context.needs_grad(1)) {
    gradients[1] = matmul(transpose(as_rows(g)), conjugated(as_rows(context.saved(0))));
  }
  if (context.needs_grad(2)) {
    gradients[2] = sum(as_rows(g), 0);
  }
  return gradients;
}

/// The gradient is stored before the bias sums it, since the convolution reads it next.
Tensor with_bias(std::string_view op, const Tensor& y, const Tensor& bias) {
  return autograd::apply(
      op, {y, bias}, [&](Context& /*context*/) { return y + bias; },
      [](const Context& /*context*/, const Tensor& g) { return Gradients{core::computed(g), g}; });
}

Tensor convolution(std::string_view op, int spatial, const Tensor& x, const Tensor& weight,
                   const Tensor& bias, const ConvolutionOptions& options) {
  const Call call(op, {&x, &weight, &bias}, TENON_SLOT_CONVOLVE);
  const bool is_batch = x.rank() == spatial + 2;
  if ((!is_batch && x.rank() != spatial + 1) || weight.rank() != spatial + 2) {
    fail<ShapeError>("{}: expected an input of {} or {} axes and filters of {}, got {} and {}",
                     call.op(), spatial + 1, spatial + 2, spatial + 2, x.shape(), weight.shape());
  }
  call.check_shape("a bias", bias, {weight.size(0)});
  Tensor y =
      is_batch ? conv(x, weight, options) : squeeze(conv(expand_dims(x), weight, options), 0);
  return bias.defined() ? with_bias(call.op(), y, along_channels(bias, spatial)) : y;
}

}  // namespace

Tensor linear(const Tensor& x, const Tensor& weight, const Tensor& bias) {
  const Call call("linear", {&x, &weight, &bias}, TENON_SLOT_MATMUL);
  if (x.rank() == 0 || weight.rank() != 2 || x.shape().back() != weight.shape()[1]) {
    fail<ShapeError>("{}: expected an input (..., n) and a weight (m, n), got {} and {}", call.op(),
                     x.shape(), weight.shape());
  }
  call.check_shape("a bias", bias, {weight.shape()[0]});
  const auto forward = [&](Context& context) {
    context.save(context.needs_grad(1) ? x : Tensor());
    context.save(context.needs_grad(0) ? weight : Tensor());
    Tensor y = times_matrix(x, transpose(weight));
    return bias.defined() ? std::move(y) + bias : y;
  };
  return autograd::apply("linear", {x, weight, bias}, forward, linear_backward);
}

Tensor conv1d(const Tensor& x, const Tensor& weight, const Tensor& bias,
              const ConvolutionOptions& options) {
  return convolution("conv1d", 1, x, weight, bias, options);
}

Tensor conv2d(const Tensor& x, const Tensor& weight, const Tensor& bias,
              const ConvolutionOptions& options) {
  return convolution("conv2d", 2, x, weight, bias, options);
}

ConvolutionOptions with_same_padding(ConvolutionOptions options, const Shape& window) {
  if (std::ranges::any_of(options.stride, [](std::int64_t step) { return step != 1; })) {
    fail<ValueError>("conv: expected a stride of 1 with 'same' padding, got {}", options.stride);
  }
  const std::size_t count = std::max({window.size(), options.dilation.size(), std::size_t{1}});
  const Shape lengths = for_each_axis("conv", "a window", window, count, 1);
  const Shape dilation = for_each_axis("conv", "a dilation", options.dilation, count, 1);
  options.padding = options.padding_after = {};
  for (std::size_t axis = 0; axis < count; ++axis) {
    const std::int64_t total = dilation[axis] * (lengths[axis] - 1);
    options.padding.push_back(total / 2);
    options.padding_after.push_back(total - (total / 2));
  }
  return options;
}

Tensor embedding(const Tensor& indices, const Tensor& weight,
                 std::optional<std::int64_t> padding_idx) {
  const Call call("embedding", {&indices, &weight}, TENON_SLOT_GATHER);
  if (weight.rank() != 2) {
    fail<ShapeError>("{}: expected a weight of two axes, got {}", call.op(), weight.shape());
  }
  const std::int64_t rows = weight.shape()[0];
  check_padding_idx(call.op(), padding_idx, rows);
  call.check_positions("index", indices, rows);
  const Tensor column = reshape(asarray(indices, int64), {indices.numel(), 1});
  Tensor picked = gather(weight, broadcast_to(column, {indices.numel(), weight.shape()[1]}), 0);
  if (padding_idx && picked.requires_grad()) {
    picked = where(column == (*padding_idx + rows) % rows, picked.detach(), picked);
  }
  return reshape(picked, core::joined(indices.shape(), {weight.shape()[1]}));
}

Tensor dropout(const Tensor& x, double p, Generator& generator) {
  const Call call("dropout", {&x});
  check_probability(call.op(), "p", p);
  if (p == 0) {
    return x;
  }
  // Stored at once, so that a byte for each element waits for the backward pass, and not four.
  const Tensor is_kept = core::computed(rand(generator, x.shape(), float32) >= p);
  return x * is_kept * (p == 1 ? 0 : 1 / (1 - p));
}

Tensor flatten(const Tensor& x, std::int64_t first, std::int64_t last) {
  const Shape shape = x.rank() == 0 ? Shape{1} : x.shape();
  const int begin = core::checked_axis("flatten", first, shape.size());
  const int end = core::checked_axis("flatten", last, shape.size()) + 1;
  if (begin >= end) {
    fail<ValueError>("flatten: expected the first axis before the last, got {} and {}", first,
                     last);
  }
  Shape joined = core::part_of(shape, 0, begin);
  joined.push_back(core::count(core::part_of(shape, begin, end)));
  return reshape(x, core::joined(joined, core::part_of(shape, end, shape.size())));
}

}  // namespace tenon::nn
