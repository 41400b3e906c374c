// Each saves one tensor for its derivative, where a composition would save one for every op.
#include "nn/functional/activations.hpp"

#include <limits>
#include <numbers>
#include <tenon/elementwise.hpp>
#include <tenon/nn/functional.hpp>
#include <tenon/reductions.hpp>
#include <tenon/views.hpp>

#include "nn/functional/call.hpp"
#include "ops/checks.hpp"
#include "ops/steps.hpp"

namespace tenon::nn {
namespace {

using Formula = Tensor (*)(const Tensor& x);

/// `value` of x, whose derivative is `slope` of x.
Tensor activation(std::string_view op, const Tensor& x, Formula value, Formula slope) {
  const Call call(op, {&x});
  const Tensor wide = call.widened(x);
  const auto forward = [&](Context& context) {
    context.save(wide);
    return value(wide);
  };
  const auto backward = [slope](const Context& context, const Tensor& g) {
    return Gradients{g * slope(context.saved(0))};
  };
  return narrowed_like(autograd::apply(op, {wide}, forward, backward), {&x});
}

constexpr double inverse_root_two = std::numbers::sqrt2 / 2;
constexpr double inverse_root_two_pi = inverse_root_two * std::numbers::inv_sqrtpi;

Tensor normal_distribution(const Tensor& x) { return (erf(x * inverse_root_two) + 1) * 0.5; }

Tensor gelu_slope(const Tensor& x) {
  return normal_distribution(x) + (exp(x * x * -0.5) * x * inverse_root_two_pi);
}

// (1 + tanh(u)) / 2 is the sigmoid of 2u, which is quicker and does not cancel.
constexpr double gate_linear = 4 * inverse_root_two_pi;
constexpr double gate_cubic = gate_linear * 0.044715;

Tensor tanh_gate(const Tensor& x) { return logistic(x * ((x * x * gate_cubic) + gate_linear)); }

Tensor tanh_gelu_slope(const Tensor& x) {
  const Tensor gate = tanh_gate(x);
  return gate + (gate * (1 - gate) * x * ((x * x * (3 * gate_cubic)) + gate_linear));
}

Tensor silu_slope(const Tensor& x) {
  const Tensor gate = logistic(x);
  return gate * (1 + (x * (1 - gate)));
}

/// Calls `along` with x in its working type, and with an axis that has elements.
template <class Along>
Tensor by_lines(std::string_view op, const Tensor& x, std::int64_t axis, const Along& along) {
  const Call call(op, {&x});
  const Tensor wide = call.widened(x.rank() == 0 ? reshape(x, {1}) : x);
  const int line = core::checked_axis(op, axis, wide.rank());
  const Tensor result = narrowed_like(x.numel() == 0 ? copy(wide) : along(wide, line), {&x});
  return x.rank() == 0 ? reshape(result, {}) : result;
}

}  // namespace

Tensor logistic(const Tensor& x) { return 1 / (1 + exp(-x)); }

LogSumExp::LogSumExp(const Tensor& x, int axis)
    : peak(max(core::computed(x).detach(), axis, true)) {
  const auto forward = [&](Context& context) {
    Tensor result = log(sum(exp(x - peak), axis, true));
    context.save(x);
    context.save(peak);
    context.save(result);
    return result;
  };
  const auto backward = [](const Context& context, const Tensor& g) {
    return Gradients{exp(context.saved(0) - context.saved(1) - context.saved(2)) * g, {}};
  };
  log_total = autograd::apply("log_softmax", {x, peak}, forward, backward);
}

Exponentials::Exponentials(Tensor x, int axis, EmptyLine empty, const Tensor& out) {
  Tensor peak = max(x, axis, true);
  if (empty == EmptyLine::zeros) {
    peak = maximum(std::move(peak), x.dtype() == float32 ? std::numeric_limits<float>::lowest()
                                                         : std::numeric_limits<double>::lowest());
  }
  // x is given up, or the write would store it first. The powers are stored, since an exponential
  // costs more than a pass.
  Tensor shifted = std::move(x) - peak;
  if (out.defined()) {
    exp(std::move(shifted), out);
    powers = out;
  } else {
    powers = core::computed(exp(std::move(shifted)));
  }
  total = sum(powers, axis, true);
  if (empty == EmptyLine::zeros) {
    total = maximum(std::move(total), 1);  // The peak alone gives 1 in any other line.
  }
}

Tensor normalised_exponentials(const Tensor& x, int axis, EmptyLine empty) {
  const auto forward = [&](Context& context) {
    Exponentials parts(x, axis, empty);
    parts.powers /= parts.total;
    context.save(parts.powers);
    return parts.powers;
  };
  const auto backward = [axis](const Context& context, const Tensor& g) {
    const Tensor y = context.saved(0);
    return Gradients{(g - sum(g * y, axis, true)) * y};
  };
  return autograd::apply("softmax", {x}, forward, backward);
}

Tensor relu(const Tensor& x) {
  const Call call("relu", {&x});
  call.check_real(x);
  // The next layer keeps the result anyway, so the input can go.
  const auto forward = [&](Context& context) {
    Tensor y = maximum(x, 0);
    context.save(y);
    return y;
  };
  const auto backward = [](const Context& context, const Tensor& g) {
    return Gradients{where(context.saved(0) <= 0, 0, g)};
  };
  return autograd::apply("relu", {x}, forward, backward);
}

Tensor gelu(const Tensor& x, Approximate approximate) {
  const Formula exact = [](const Tensor& u) { return u * normal_distribution(u); };
  const Formula by_tanh = [](const Tensor& u) { return u * tanh_gate(u); };
  return approximate == Approximate::tanh ? activation("gelu", x, by_tanh, tanh_gelu_slope)
                                          : activation("gelu", x, exact, gelu_slope);
}

Tensor silu(const Tensor& x) {
  const Formula value = [](const Tensor& u) { return u / (1 + exp(-u)); };
  return activation("silu", x, value, silu_slope);
}

Tensor sigmoid(const Tensor& x) {
  const Call call("sigmoid", {&x});
  const Tensor wide = call.widened(x);
  const auto forward = [&](Context& context) {
    Tensor y = logistic(wide);
    context.save(y);
    return y;
  };
  const auto backward = [](const Context& context, const Tensor& g) {
    const Tensor y = context.saved(0);
    return Gradients{g * (1 - y) * y};
  };
  return narrowed_like(autograd::apply("sigmoid", {wide}, forward, backward), {&x});
}

Tensor softmax(const Tensor& x, std::int64_t axis) {
  return by_lines("softmax", x, axis, [](const Tensor& wide, int line) {
    return normalised_exponentials(wide, line, EmptyLine::nan);
  });
}

Tensor log_softmax(const Tensor& x, std::int64_t axis) {
  return by_lines("log_softmax", x, axis, [](const Tensor& wide, int line) {
    const LogSumExp parts(wide, line);
    return wide - parts.peak - parts.log_total;
  });
}

}  // namespace tenon::nn
