// A small window is one fused program over its taps, and a large one a reduction over a view.
#include <limits>
#include <tenon/arrange.hpp>
#include <tenon/elementwise.hpp>
#include <tenon/reductions.hpp>
#include <tenon/views.hpp>

#include "nn/functional/windows.hpp"
#include "ops/checks.hpp"
#include "ops/steps.hpp"

namespace tenon::nn {
namespace {

/// As many as one program has inputs and instructions for.
constexpr std::int64_t most_fused_taps = 9;

Tensor over_taps(const Windows& windows, const Tensor& padded,
                 Tensor (*combine)(Operand, Operand)) {
  Tensor result = windows.tap(padded, 0);
  for (std::int64_t tap = 1; tap < windows.taps(); ++tap) {
    result = combine(std::move(result), windows.tap(padded, tap));
  }
  return windows.taps() == 1 ? copy(result) : result;
}

/// How far each window's first maximum, or first NaN, lies from its start.
Tensor offsets_of_maxima(const Windows& windows, const Tensor& padded, const Tensor& maxima) {
  if (windows.taps() > most_fused_taps || windows.taps() == 1) {
    return windows.offset(argmax(windows.all(padded), windows.window_axes()));
  }
  const std::int64_t last = windows.taps() - 1;
  Tensor offsets;
  for (std::int64_t tap = last - 1; tap >= 0; --tap) {
    const Tensor values = copy(windows.tap(padded, tap));  // Read twice, and so packed once.
    offsets =
        where((values == maxima) | isnan(values), windows.offset(tap),
              offsets.defined() ? Operand(std::move(offsets)) : Operand(windows.offset(last)));
  }
  return offsets;
}

/// The positions are found only now, from tensors that the layers on either side keep anyway.
Gradients max_pool_backward(const Windows& windows, const Context& context, const Tensor& g) {
  Tensor positions;
  {
    const auto scope = no_grad();
    positions = offsets_of_maxima(windows, context.saved(0), context.saved(1)) + windows.starts();
  }
  const int first = windows.first_axis();
  const Shape& shape = windows.padded_shape();
  const Tensor channels =
      scatter(flatten(g, first), flatten(positions, first), first,
              core::count(core::part_of(shape, first, shape.size())), windows.may_overlap());
  return {reshape(channels, shape)};
}

Scalar least_of(DType dtype) {
  if (is_signed(dtype)) {
    return std::numeric_limits<std::int64_t>::min() >> (64 - (8 * itemsize(dtype)));
  }
  return is_float(dtype) ? Scalar(-std::numeric_limits<double>::infinity()) : Scalar(0);
}

Tensor max_pool(std::string_view op, int axes, const Tensor& x, const Shape& window,
                const PoolOptions& options) {
  const Call call(op, {&x});
  call.check_real(x);
  const Windows windows(call, x.shape(), axes, window, options);
  const Tensor padded = windows.padded(x, least_of(x.dtype()));
  const auto forward = [&](Context& context) {
    Tensor y = windows.taps() <= most_fused_taps ? over_taps(windows, padded, maximum)
                                                 : max(windows.all(padded), windows.window_axes());
    context.save(padded);
    context.save(y);
    return core::computed(y);  // Deferred, it would hold on to the larger input.
  };
  const auto backward = [windows](const Context& context, const Tensor& g) {
    return max_pool_backward(windows, context, g);
  };
  return autograd::apply(op, {padded}, forward, backward);
}

Tensor spread_over_windows(const Windows& windows, const Tensor& y);

/// This and the next are each other's transpose, and so each other's derivative.
Tensor sum_over_windows(const Windows& windows, const Tensor& padded) {
  const auto forward = [&](Context& /*context*/) {
    return windows.taps() <= most_fused_taps ? over_taps(windows, padded, add)
                                             : sum(windows.all(padded), windows.window_axes());
  };
  const auto backward = [windows](const Context& /*context*/, const Tensor& g) {
    return Gradients{spread_over_windows(windows, g)};
  };
  return autograd::apply("avg_pool", {padded}, forward, backward);
}

Tensor spread_over_windows(const Windows& windows, const Tensor& y) {
  const auto forward = [&](Context& /*context*/) {
    const Shape& shape = windows.padded_shape();
    Tensor x = windows.is_tiling() ? empty(shape, y.dtype()) : zeros(shape, y.dtype());
    if (!windows.may_overlap()) {
      windows.all(x).assign(expand_dims(y, windows.window_axes()));
      return x;
    }
    core::computed(y);
    for (std::int64_t tap = 0; tap < windows.taps(); ++tap) {
      windows.tap(x, tap) += y;
    }
    return x;
  };
  const auto backward = [windows](const Context& /*context*/, const Tensor& g) {
    return Gradients{sum_over_windows(windows, g)};
  };
  return autograd::apply("avg_pool", {y}, forward, backward);
}

Tensor avg_pool(std::string_view op, int axes, const Tensor& x, const Shape& window,
                const PoolOptions& options) {
  const Call call(op, {&x});
  const Windows windows(call, x.shape(), axes, window, options);
  if (std::ranges::max(options.dilation) != 1) {
    fail<ValueError>("{}: expected no dilation, got {}", call.op(), options.dilation);
  }
  const Tensor wide = call.widened(x);
  Tensor totals = sum_over_windows(windows, windows.padded(wide, 0));
  const Tensor divisors = windows.divisors(options.count_include_pad, wide.dtype());
  return narrowed_like(
      std::move(totals) / (divisors.defined() ? Operand(divisors) : Operand(windows.taps())), {&x});
}

/// `count` averages along one axis, over windows that may differ in length by one.
Tensor adaptive_along(const Tensor& x, int axis, std::int64_t count) {
  const std::int64_t length = x.size(axis);
  if (length % count == 0) {
    Shape split = x.shape();
    split[axis] = length / count;
    split.insert(axis, count);
    return mean(reshape(x, split), axis + 1);
  }
  std::vector<Index> indices(axis + 1, slice());
  std::vector<Tensor> averages;
  for (std::int64_t k = 0; k < count; ++k) {
    indices.back() = slice(k * length / count, (((k + 1) * length) + count - 1) / count);
    averages.push_back(mean(x.at(indices), axis));
  }
  return stack(averages, axis);
}

Tensor adaptive_avg_pool(std::string_view op, int axes, const Tensor& x, const Shape& given) {
  const Call call(op, {&x});
  check_pooled_axes(call, x.shape(), axes);
  const Shape lengths = for_each_axis(call.op(), "a length", given, axes, 1);
  Tensor y = call.widened(x);
  if (lengths == Shape{1, 1}) {
    return narrowed_like(mean(y, {-2, -1}, true), {&x});
  }
  for (int axis = 0; axis < axes; ++axis) {
    y = adaptive_along(y, x.rank() - axes + axis, lengths[axis]);
  }
  return narrowed_like(y, {&x});
}

}  // namespace

Tensor max_pool1d(const Tensor& x, const Shape& window, const PoolOptions& options) {
  return max_pool("max_pool1d", 1, x, window, options);
}

Tensor max_pool2d(const Tensor& x, const Shape& window, const PoolOptions& options) {
  return max_pool("max_pool2d", 2, x, window, options);
}

Tensor avg_pool1d(const Tensor& x, const Shape& window, const PoolOptions& options) {
  return avg_pool("avg_pool1d", 1, x, window, options);
}

Tensor avg_pool2d(const Tensor& x, const Shape& window, const PoolOptions& options) {
  return avg_pool("avg_pool2d", 2, x, window, options);
}

Tensor adaptive_avg_pool1d(const Tensor& x, const Shape& lengths) {
  return adaptive_avg_pool("adaptive_avg_pool1d", 1, x, lengths);
}

Tensor adaptive_avg_pool2d(const Tensor& x, const Shape& lengths) {
  return adaptive_avg_pool("adaptive_avg_pool2d", 2, x, lengths);
}

}  // namespace tenon::nn
