// The arithmetic of a step. Each statement is one fused pass that writes in place.
#include <cmath>
#include <tenon/autograd.hpp>
#include <tenon/elementwise.hpp>
#include <tenon/reductions.hpp>
#include <tenon/views.hpp>

#include "nn/functional/checks.hpp"
#include "nn/optim/settings.hpp"
#include "ops/promotion.hpp"

namespace tenon::optim {
namespace {

Tensor with_decay(const Tensor& gradient, const Tensor& parameter, double decay) {
  return decay == 0 ? gradient : gradient + (parameter * decay);
}

/// Calls `body` with a real tensor, or with each part of a complex one.
template <class Body>
void for_each_part(const Tensor& like, const Body& body) {
  body(real);
  if (is_complex(like.dtype())) {
    body(imag);
  }
}

std::vector<Tensor> gradients_of(const std::vector<Tensor>& parameters) {
  std::vector<Tensor> gradients;
  for (const Tensor& parameter : parameters) {
    if (Tensor gradient = parameter.grad(); gradient.defined() && gradient.numel() != 0) {
      gradients.push_back(std::move(gradient));
    }
  }
  return gradients;
}

}  // namespace

SGD::SGD(std::vector<Tensor> parameters, const SGDOptions& options)
    : Optimizer("SGD", {"momentum_buffer"},
                {{"lr", options.lr},
                 {"momentum", options.momentum},
                 {"dampening", options.dampening},
                 {"weight_decay", options.weight_decay},
                 {"nesterov", options.nesterov ? 1 : 0}}) {
  add_group(std::move(parameters));
}

void SGD::check(const Settings& settings) const {
  if (setting(settings, "nesterov") != 0 &&
      (setting(settings, "momentum") == 0 || setting(settings, "dampening") != 0)) {
    core::fail<ValueError>("SGD: nesterov takes a momentum and no dampening");
  }
}

void SGD::update(const Tensor& parameter, const Tensor& gradient, const Settings& settings,
                 State& state) const {
  const double momentum = setting(settings, "momentum");
  const double dampening = setting(settings, "dampening");
  const auto slope = [&] {
    return with_decay(gradient, parameter, setting(settings, "weight_decay"));
  };
  Tensor direction;
  if (momentum == 0) {
    direction = slope();
  } else {
    if (state.buffers.empty()) {
      state.buffers.push_back(copy(slope()));
    } else {
      add(state.buffers[0] * momentum, dampening == 0 ? slope() : slope() * (1 - dampening),
          state.buffers[0]);
    }
    const Tensor& velocity = state.buffers[0];
    direction = setting(settings, "nesterov") != 0 ? slope() + (velocity * momentum) : velocity;
  }
  subtract(parameter, std::move(direction) * setting(settings, "lr"), parameter);
}

Adam::Adam(std::vector<Tensor> parameters, const AdamOptions& options)
    : Adam(std::move(parameters), options, false) {}

Adam::Adam(std::vector<Tensor> parameters, const AdamOptions& options, bool is_decoupled)
    : Optimizer(is_decoupled ? "AdamW" : "Adam", {"exp_avg", "exp_avg_sq"},
                {{"lr", options.lr},
                 {"beta1", options.beta1},
                 {"beta2", options.beta2},
                 {"eps", options.eps},
                 {"weight_decay", options.weight_decay.value_or(is_decoupled ? 0.01 : 0)}}),
      is_decoupled_(is_decoupled) {
  add_group(std::move(parameters));
}

void Adam::check(const Settings& settings) const {
  for (const char* beta : {"beta1", "beta2"}) {
    if (setting(settings, beta) >= 1) {
      core::fail<ValueError>("{}: expected a {} below 1, got {}", name(), beta,
                             setting(settings, beta));
    }
  }
}

void Adam::update(const Tensor& parameter, const Tensor& gradient, const Settings& settings,
                  State& state) const {
  if (state.buffers.empty()) {
    state.buffers = {zeros_like(parameter), zeros_like(parameter)};
  }
  const double rate = setting(settings, "lr");
  const double beta1 = setting(settings, "beta1");
  const double beta2 = setting(settings, "beta2");
  const double decay = setting(settings, "weight_decay");
  const auto steps = static_cast<double>(state.steps);
  const double step_size = rate / (1 - std::pow(beta1, steps));
  const double correction = std::sqrt(1 - std::pow(beta2, steps));
  for_each_part(parameter, [&](Tensor (*part)(const Tensor&)) {
    const Tensor value = part(parameter);
    const Tensor average = part(state.buffers[0]);
    const Tensor squares = part(state.buffers[1]);
    const auto slope = [&] { return with_decay(part(gradient), value, is_decoupled_ ? 0 : decay); };
    add(average, (slope() - average) * (1 - beta1), average);
    add(squares * beta2, square(slope()) * (1 - beta2), squares);
    Tensor change = average * step_size / ((sqrt(squares) / correction) + setting(settings, "eps"));
    subtract(is_decoupled_ && decay != 0 ? value * (1 - (rate * decay)) : value, std::move(change),
             value);
  });
}

Tensor clip_grad_norm(const std::vector<Tensor>& parameters, double max_norm, double order) {
  nn::check_not_negative("clip_grad_norm", "a max_norm", max_norm);
  if (!(order > 0)) {
    core::fail<ValueError>("clip_grad_norm: expected a positive order, got {}", order);
  }
  const auto scope = no_grad();
  const std::vector<Tensor> gradients = gradients_of(parameters);
  if (gradients.empty()) {
    return zeros({}, float32);
  }
  const bool takes_greatest = std::isinf(order);
  Tensor total;
  for (const Tensor& gradient : gradients) {
    Tensor sizes = abs(asarray(gradient, core::working_dtype(gradient.dtype())));
    const Tensor own = takes_greatest ? max(sizes) : sum(pow(std::move(sizes), order));
    total = !total.defined() ? own : (takes_greatest ? maximum(total, own) : total + own);
  }
  Tensor norm = takes_greatest ? total : pow(total, 1 / order);
  const Tensor factor = minimum(max_norm / (norm + 1e-6), 1);
  for (const Tensor& gradient : gradients) {
    multiply(gradient, factor, gradient);
  }
  return norm;
}

void clip_grad_value(const std::vector<Tensor>& parameters, double limit) {
  nn::check_not_negative("clip_grad_value", "a limit", limit);
  const auto scope = no_grad();
  for (const Tensor& gradient : gradients_of(parameters)) {
    for_each_part(gradient, [&](Tensor (*part)(const Tensor&)) {
      clip(part(gradient), -limit, limit, part(gradient));
    });
  }
}

}  // namespace tenon::optim
