// Layer, RMS and batch norm. Each saves its input and two small tensors, and never stores the
// normalised value by itself: the passes that need it compute it on their way.
#include <algorithm>
#include <limits>
#include <tenon/elementwise.hpp>
#include <tenon/nn/functional.hpp>
#include <tenon/reductions.hpp>
#include <tenon/views.hpp>

#include "nn/functional/call.hpp"
#include "ops/checks.hpp"
#include "ops/steps.hpp"

namespace tenon::nn {
namespace {

struct Moments {
  Tensor mean;  ///< Nothing, for RMS norm.
  Tensor variance;
};

struct Normalisation {
  Shape axes;
  double eps;
  bool is_centred;
  /// The weight is constant along `axes`, so it can be taken out of their sums.
  bool is_by_channel;

  [[nodiscard]] Moments moments(const Tensor& x) const {
    const Tensor centre = is_centred ? mean(x, axes, true) : Tensor();
    return {centre, mean(square(is_centred ? x - centre : x), axes, true)};
  }
  [[nodiscard]] Tensor scale(const Moments& of) const { return 1 / sqrt(of.variance + eps); }
};

Tensor centred(const Tensor& x, const Moments& of) { return of.mean.defined() ? x - of.mean : x; }

Tensor weighted(Tensor x, const Tensor& weight) {
  return weight.defined() ? std::move(x) * weight : x;
}

Tensor normalised(const Normalisation& how, const Tensor& x, const Moments& of,
                  const Tensor& weight, const Tensor& bias) {
  Tensor y = how.is_by_channel ? centred(x, of) * weighted(how.scale(of), weight)
                               : weighted(centred(x, of) * how.scale(of), weight);
  return bias.defined() ? std::move(y) + bias : y;
}

Gradients normalise_backward(const Normalisation& how, const Context& context, const Tensor& g) {
  const Tensor x = context.saved(0);
  const Tensor weight = context.saved(1);
  // For a second derivative, the moments have to be in the graph.
  const Moments of =
      is_grad_enabled() ? how.moments(x) : Moments{context.saved(2), context.saved(3)};
  const Tensor scale = core::computed(how.scale(of));
  const auto unit = [&] { return centred(x, of) * scale; };
  core::computed(g);
  if (how.is_by_channel) {
    const Tensor total = sum(g, how.axes, true);
    const Tensor along = sum(g * unit(), how.axes, true);
    const double count = static_cast<double>(x.numel()) / static_cast<double>(total.numel());
    return {context.needs_grad(0)
                ? (g - (total / count) - (unit() * (along / count))) * weighted(scale, weight)
                : Tensor(),
            along, total};
  }
  Gradients gradients{{}, context.needs_grad(1) ? g * unit() : Tensor(), g};
  if (context.needs_grad(0)) {
    Tensor rest =
        weighted(g, weight) - (unit() * mean(weighted(g, weight) * unit(), how.axes, true));
    if (how.is_centred) {
      rest = std::move(rest) - mean(weighted(g, weight), how.axes, true);
    }
    gradients[0] = std::move(rest) * scale;
  }
  return gradients;
}

/// By x's own moments, which are left in `of`.
Tensor normalise(std::string_view op, const Normalisation& how, const Tensor& x,
                 const Tensor& weight, const Tensor& bias, Moments& of) {
  const auto forward = [&](Context& context) {
    of = how.moments(core::computed(x));
    for (const Tensor& kept : {x, weight, of.mean, of.variance}) {
      context.save(kept);
    }
    return normalised(how, x, of, weight, bias);
  };
  const auto backward = [how](const Context& context, const Tensor& g) {
    return normalise_backward(how, context, g);
  };
  return autograd::apply(op, {x, weight, bias}, forward, backward);
}

Tensor normalise_last_axes(std::string_view op, const Tensor& x, const Shape& shape,
                           const Tensor& weight, const Tensor& bias, std::optional<double> eps,
                           bool is_centred) {
  const Call call(op, {&x, &weight, &bias});
  const std::int64_t first = x.rank() - std::ssize(shape);
  if (shape.empty() || first < 0 || core::part_of(x.shape(), first, x.rank()) != shape) {
    fail<ShapeError>("{}: expected an input whose shape ends in {}, got {}", op, shape, x.shape());
  }
  call.check_shape("a weight", weight, shape);
  call.check_shape("a bias", bias, shape);
  const Tensor wide = call.widened(x);
  const double rounding = wide.dtype() == float32 ? std::numeric_limits<float>::epsilon()
                                                  : std::numeric_limits<double>::epsilon();
  Normalisation how{{}, eps.value_or(rounding), is_centred, false};
  check_not_negative(op, "eps", how.eps);
  for (std::int64_t axis = first; axis < x.rank(); ++axis) {
    how.axes.push_back(axis);
  }
  Moments of;
  return narrowed_like(normalise(op, how, wide, call.widened(weight), call.widened(bias), of),
                       {&x, &weight, &bias});
}

void check_batch_norm(const Call& call, const Tensor& x, const RunningStatistics& running,
                      bool training, const BatchNormOptions& options) {
  const Shape channels{x.size(1)};
  call.check_shape("a running mean", running.mean, channels);
  call.check_shape("a running variance", running.variance, channels);
  call.check_shape("a count of batches", running.batches, {});
  check_not_negative(call.op(), "eps", options.eps);
  check_probability(call.op(), "a momentum", options.momentum.value_or(0));
  if (running.mean.defined() != running.variance.defined()) {
    fail<ValueError>("{}: expected a running mean and a running variance, or neither", call.op());
  }
  if (training && running.mean.defined() && !options.momentum && !running.batches.defined()) {
    fail<ValueError>("{}: expected a momentum or a count of batches, got neither", call.op());
  }
  if ((training || !running.mean.defined()) && x.numel() != 0 && x.numel() == channels[0]) {
    fail<ShapeError>("{}: expected more than one value in each channel to train on, got shape {}",
                     call.op(), x.shape());
  }
}

void remember(const RunningStatistics& running, const Moments& batch, std::int64_t count,
              std::optional<double> momentum) {
  const auto scope = no_grad();
  if (running.batches.defined()) {
    add(running.batches, 1, running.batches);
  }
  if (count == 0) {
    return;
  }
  const Tensor counted = momentum ? Tensor() : 1 / astype(running.batches, batch.mean.dtype());
  const Operand share = momentum ? Operand(*momentum) : Operand(counted);
  const auto move_towards = [&](const Tensor& statistic, const Tensor& value) {
    add(statistic, (reshape(value, statistic.shape()) - statistic) * share, statistic);
  };
  move_towards(running.mean, batch.mean);
  move_towards(running.variance,
               batch.variance * (static_cast<double>(count) / static_cast<double>(count - 1)));
}

}  // namespace

Tensor layer_norm(const Tensor& x, const Shape& shape, const Tensor& weight, const Tensor& bias,
                  double eps) {
  return normalise_last_axes("layer_norm", x, shape, weight, bias, eps, true);
}

Tensor rms_norm(const Tensor& x, const Shape& shape, const Tensor& weight,
                std::optional<double> eps) {
  return normalise_last_axes("rms_norm", x, shape, weight, {}, eps, false);
}

Tensor batch_norm(const Tensor& x, const RunningStatistics& running, const Tensor& weight,
                  const Tensor& bias, bool training, const BatchNormOptions& options) {
  const Call call("batch_norm", {&x, &weight, &bias, &running.mean, &running.variance});
  if (x.rank() < 2) {
    fail<ShapeError>("{}: expected an input (n, channels, ...), got {}", call.op(), x.shape());
  }
  call.check_shape("a weight", weight, {x.size(1)});
  call.check_shape("a bias", bias, {x.size(1)});
  check_batch_norm(call, x, running, training, options);
  Normalisation how{{0}, options.eps, true, true};
  for (int axis = 2; axis < x.rank(); ++axis) {
    how.axes.push_back(axis);
  }
  const auto spread = [&](const Tensor& vector) {
    return along_channels(call.widened(vector), x.rank() - 2);
  };
  Tensor y;
  if (training || !running.mean.defined()) {
    Moments batch;
    y = normalise("batch_norm", how, call.widened(x), spread(weight), spread(bias), batch);
    if (running.mean.defined()) {
      remember(running, batch, x.numel() == 0 ? 0 : x.numel() / x.size(1), options.momentum);
    }
  } else {
    y = normalised(how, call.widened(x), {spread(running.mean), spread(running.variance)},
                   spread(weight), spread(bias));
  }
  return narrowed_like(y, {&x, &weight, &bias});
}

}  // namespace tenon::nn
