// The losses that compare each element with its own target.
#include <tenon/elementwise.hpp>

#include "nn/functional/activations.hpp"
#include "nn/functional/call.hpp"
#include "nn/functional/reduced.hpp"
#include "ops/checks.hpp"

namespace tenon::nn {
namespace {

/// Reduces `losses(x, target)`, which gets both in their working type, times `weight`.
template <class Losses>
Tensor pair_loss(const Call& call, const Tensor& x, const Tensor& target, const Tensor& weight,
                 Reduction reduction, const Losses& losses) {
  if (target.shape() != x.shape()) {
    fail<ShapeError>("{}: expected an input and a target of one shape, got {} and {}", call.op(),
                     x.shape(), target.shape());
  }
  const Tensor wide = call.widened(x);
  // Labels that are bools or integers must not make a float32 loss float64.
  const bool is_label = !is_inexact(target.dtype());
  Tensor each = losses(wide, is_label ? astype(target, wide.dtype()) : call.widened(target));
  if (weight.defined()) {
    core::check_broadcasts(call.op(), weight.shape(), x.shape());
    each = std::move(each) * call.widened(weight);
  }
  return narrowed_like(reduced(each, reduction), {&x, is_label ? &x : &target});
}

Tensor huber(const Tensor& difference, double delta) {
  const auto forward = [&](Context& context) {
    context.save(difference);
    const Tensor distance = abs(difference);
    return where(distance < delta, distance * distance * 0.5, (distance - (delta / 2)) * delta);
  };
  const auto backward = [delta](const Context& context, const Tensor& g) {
    return Gradients{clip(context.saved(0), -delta, delta) * g};
  };
  return autograd::apply("huber_loss", {difference}, forward, backward);
}

Tensor of_probabilities(const Tensor& p, const Tensor& target) {
  const auto forward = [&](Context& context) {
    constexpr double least_logarithm = -100;
    context.save(p);
    context.save(target);
    return ((target - 1) * maximum(log1p(-p), least_logarithm)) -
           (target * maximum(log(p), least_logarithm));
  };
  const auto backward = [](const Context& context, const Tensor& g) {
    constexpr float least_variance = 1e-12F;
    const Tensor q = context.saved(0);
    return Gradients{g * (q - context.saved(1)) / maximum((1 - q) * q, least_variance),
                     context.needs_grad(1) ? g * (log1p(-q) - log(q)) : Tensor()};
  };
  return autograd::apply("binary_cross_entropy", {p, target}, forward, backward);
}

/// -log(sigmoid(x)).
Tensor surprise(const Tensor& x) { return log1p(exp(-abs(x))) - minimum(x, 0); }

/// The weight of `surprise` in a loss.
Tensor emphasised(const Tensor& x, const Tensor& target, const Tensor& pos_weight) {
  return pos_weight.defined() ? x * (((pos_weight - 1) * target) + 1) : x;
}

Gradients logits_backward(const Context& context, const Tensor& g) {
  const Tensor x = context.saved(0);
  const Tensor target = context.saved(1);
  const Tensor pos_weight = context.saved(2);
  const Tensor pull = pos_weight.defined() ? target * pos_weight : target;
  Gradients gradients{(emphasised(sigmoid(x), target, pos_weight) - pull) * g, {}, {}};
  if (context.needs_grad(1)) {
    gradients[1] = (pos_weight.defined() ? ((pos_weight - 1) * surprise(x)) - x : -x) * g;
  }
  if (context.needs_grad(2)) {
    gradients[2] = target * surprise(x) * g;
  }
  return gradients;
}

Tensor of_logits(const Tensor& x, const Tensor& target, const Tensor& pos_weight) {
  const auto forward = [&](Context& context) {
    for (const Tensor* input : {&x, &target, &pos_weight}) {
      context.save(*input);
    }
    return ((1 - target) * x) + emphasised(surprise(x), target, pos_weight);
  };
  return autograd::apply("binary_cross_entropy_with_logits", {x, target, pos_weight}, forward,
                         logits_backward);
}

}  // namespace

Tensor mse_loss(const Tensor& x, const Tensor& target, Reduction reduction) {
  return pair_loss(Call("mse_loss", {&x, &target}), x, target, {}, reduction,
                   [](const Tensor& a, const Tensor& b) { return square(a - b); });
}

Tensor l1_loss(const Tensor& x, const Tensor& target, Reduction reduction) {
  return pair_loss(Call("l1_loss", {&x, &target}), x, target, {}, reduction,
                   [](const Tensor& a, const Tensor& b) { return abs(a - b); });
}

Tensor huber_loss(const Tensor& x, const Tensor& target, Reduction reduction, double delta) {
  const Call call("huber_loss", {&x, &target});
  if (!(delta > 0)) {
    fail<ValueError>("{}: expected a positive delta, got {}", call.op(), delta);
  }
  return pair_loss(call, x, target, {}, reduction,
                   [&](const Tensor& a, const Tensor& b) { return huber(a - b, delta); });
}

Tensor binary_cross_entropy(const Tensor& probabilities, const Tensor& target, const Tensor& weight,
                            Reduction reduction) {
  const Call call("binary_cross_entropy", {&probabilities, &target, &weight});
  const auto losses = [&](const Tensor& p, const Tensor& t) {
    if (!all((p >= 0) & (p <= 1) & (t >= 0) & (t <= 1)).item<bool>()) {
      fail<ValueError>(
          "{}: expected probabilities from 0 to 1, got {} to {} and targets of {} to {}; for "
          "logits, use binary_cross_entropy_with_logits",
          call.op(), min(p).item<double>(), max(p).item<double>(), min(t).item<double>(),
          max(t).item<double>());
    }
    return of_probabilities(p, t);
  };
  return pair_loss(call, probabilities, target, weight, reduction, losses);
}

Tensor binary_cross_entropy_with_logits(const Tensor& logits, const Tensor& target,
                                        const Tensor& weight, Reduction reduction,
                                        const Tensor& pos_weight) {
  const Call call("binary_cross_entropy_with_logits", {&logits, &target, &weight, &pos_weight});
  if (pos_weight.defined()) {
    core::check_broadcasts(call.op(), pos_weight.shape(), logits.shape());
  }
  return pair_loss(call, logits, target, weight, reduction, [&](const Tensor& x, const Tensor& t) {
    return of_logits(x, t, call.widened(pos_weight));
  });
}

}  // namespace tenon::nn
