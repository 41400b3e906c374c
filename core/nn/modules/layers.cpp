#include <tenon/elementwise.hpp>
#include <tenon/nn/layers.hpp>

#include "nn/functional/checks.hpp"
#include "ops/checks.hpp"
#include "tensor/view.hpp"

namespace tenon::nn {
namespace {

void check_size(std::string_view layer, std::string_view what, std::int64_t size) {
  check_not_negative(layer, what, static_cast<double>(size));
}

}  // namespace

Linear::Linear(const VarBuilder& vb, std::int64_t inputs, std::int64_t outputs, bool bias)
    : Weighted(vb) {
  check_size("Linear", "a number of inputs", inputs);
  check_size("Linear", "a number of outputs", outputs);
  weight_ = add_parameter(vb, {outputs, inputs}, "weight", Init::fan_in(inputs));
  if (bias) {
    bias_ = add_parameter(vb, {outputs}, "bias", Init::fan_in(inputs));
  }
}

Tensor Linear::forward(const Tensor& x) const { return linear(x, weight_, bias_); }

Conv::Conv(int spatial_axes, const VarBuilder& vb, std::int64_t channels, std::int64_t filters,
           const Shape& window, ConvolutionOptions options, bool bias)
    : Weighted(vb), options_(std::move(options)) {
  const std::string_view layer = spatial_axes == 1 ? "Conv1d" : "Conv2d";
  const std::int64_t groups = options_.groups;
  check_size(layer, "a number of channels", channels);
  check_size(layer, "a number of filters", filters);
  if (groups < 1 || channels % groups != 0 || filters % groups != 0) {
    fail<ValueError>("{}: expected groups that divide {} channels and {} filters, got {}", layer,
                     channels, filters, groups);
  }
  const Shape filter =
      core::joined({channels / groups}, for_each_axis(layer, "a window", window, spatial_axes, 1));
  const Init init = Init::fan_in(core::checked_bytes(layer, filter, uint8));
  weight_ = add_parameter(vb, core::joined({filters}, filter), "weight", init);
  if (bias) {
    bias_ = add_parameter(vb, {filters}, "bias", init);
  }
}

Tensor Conv::forward(const Tensor& x) const {
  return (weight_.rank() == 3 ? conv1d : conv2d)(x, weight_, bias_, options_);
}

Embedding::Embedding(const VarBuilder& vb, std::int64_t rows, std::int64_t width,
                     std::optional<std::int64_t> padding_idx)
    : Weighted(vb), padding_idx_(padding_idx) {
  check_size("Embedding", "a number of rows", rows);
  check_size("Embedding", "a width", width);
  check_padding_idx("Embedding", padding_idx, rows);
  const Init init = padding_idx ? Init::normal().with_zero_row(*padding_idx) : Init::normal();
  weight_ = add_parameter(vb, {rows, width}, "weight", init);
}

Tensor Embedding::forward(const Tensor& indices) const {
  return embedding(indices, weight_, padding_idx_);
}

LayerNorm::LayerNorm(const VarBuilder& vb, Shape shape, const LayerNormConfig& config)
    : Weighted(vb), shape_(std::move(shape)), eps_(config.eps) {
  check_not_negative("LayerNorm", "eps", eps_);
  if (config.affine) {
    weight_ = add_parameter(vb, shape_, "weight", Init::constant(1));
  }
  if (config.affine && config.bias) {
    bias_ = add_parameter(vb, shape_, "bias", Init::constant(0));
  }
}

Tensor LayerNorm::forward(const Tensor& x) const {
  return layer_norm(x, shape_, weight_, bias_, eps_);
}

RMSNorm::RMSNorm(const VarBuilder& vb, Shape shape, std::optional<double> eps, bool affine)
    : Weighted(vb), shape_(std::move(shape)), eps_(eps) {
  check_not_negative("RMSNorm", "eps", eps.value_or(0));
  if (affine) {
    weight_ = add_parameter(vb, shape_, "weight", Init::constant(1));
  }
}

Tensor RMSNorm::forward(const Tensor& x) const { return rms_norm(x, shape_, weight_, eps_); }

BatchNorm::BatchNorm(const VarBuilder& vb, std::int64_t channels, const BatchNormConfig& config)
    : Weighted(vb), options_{config.eps, config.momentum} {
  check_size("BatchNorm", "a number of channels", channels);
  check_not_negative("BatchNorm", "eps", config.eps);
  check_probability("BatchNorm", "a momentum", config.momentum.value_or(0));
  if (config.affine) {
    weight_ = add_parameter(vb, {channels}, "weight", Init::constant(1));
    bias_ = add_parameter(vb, {channels}, "bias", Init::constant(0));
  }
  if (config.track_running_stats) {
    running_.mean = add_buffer(vb, {channels}, "running_mean", Init::constant(0));
    running_.variance = add_buffer(vb, {channels}, "running_var", Init::constant(1));
    running_.batches = add_buffer(vb, {}, "num_batches_tracked", Init::constant(0), int64);
  }
}

Tensor BatchNorm::forward(const Tensor& x) const {
  return batch_norm(x, running_, weight_, bias_, is_training(), options_);
}

Dropout::Dropout(const VarBuilder& vb, double p) : Module(vb), p_(p) {
  check_probability("Dropout", "p", p);
}

Tensor Dropout::forward(const Tensor& x) const {
  return is_training() ? dropout(x, p_, *generator()) : x;
}

MultiheadAttention::MultiheadAttention(const VarBuilder& vb, std::int64_t width, std::int64_t heads,
                                       const MultiheadConfig& config)
    : Module(vb), heads_{heads, config.batch_first, config.dropout, generator()} {
  check_head_count("MultiheadAttention", width, heads);
  check_probability("MultiheadAttention", "a dropout", config.dropout);
  const std::int64_t key_width = config.key_width.value_or(width);
  const std::int64_t value_width = config.value_width.value_or(width);
  const auto projection = [&](std::string_view name, std::int64_t outputs, std::int64_t inputs) {
    return add_parameter(vb, {outputs, inputs}, name, Init::xavier_uniform(inputs, outputs));
  };
  const auto bias = [&](std::string_view name, std::int64_t outputs) {
    return config.bias ? add_parameter(vb, {outputs}, name, Init::constant(0)) : Tensor();
  };
  if (key_width == width && value_width == width) {
    projections_.in_weight = projection("in_proj_weight", 3 * width, width);
  } else {
    projections_.query_weight = projection("q_proj_weight", width, width);
    projections_.key_weight = projection("k_proj_weight", width, key_width);
    projections_.value_weight = projection("v_proj_weight", width, value_width);
  }
  projections_.in_bias = bias("in_proj_bias", 3 * width);
  projections_.out_weight =
      add_parameter(vb, {width, width}, "out_proj.weight", Init::fan_in(width));
  projections_.out_bias = bias("out_proj.bias", width);
}

Tensor MultiheadAttention::forward(const Tensor& x) const { return attend(x, x, x).output; }

AttentionResult MultiheadAttention::attend(const Tensor& query, const Tensor& key,
                                           const Tensor& value, const MultiheadCall& call) const {
  Heads heads = heads_;
  heads.dropout = is_training() ? heads.dropout : 0;
  return multi_head_attention(query, key, value, projections_, heads, call);
}

Tensor Func::forward(const Tensor& x) const { return function_(x); }

namespace {

/// `function(x, options...)` as a function of x.
template <class Function, class... Options>
std::function<Tensor(const Tensor&)> with(Function function, const Options&... options) {
  return [=](const Tensor& x) { return function(x, options...); };
}

}  // namespace

ReLU::ReLU() : Func(relu) {}
GELU::GELU(Approximate approximate) : Func(with(gelu, approximate)) {}
SiLU::SiLU() : Func(silu) {}
Sigmoid::Sigmoid() : Func(sigmoid) {}
Tanh::Tanh() : Func([](const Tensor& x) { return tanh(x); }) {}
Softmax::Softmax(std::int64_t axis) : Func(with(softmax, axis)) {}
LogSoftmax::LogSoftmax(std::int64_t axis) : Func(with(log_softmax, axis)) {}
Flatten::Flatten(std::int64_t first, std::int64_t last) : Func(with(flatten, first, last)) {}
MaxPool1d::MaxPool1d(const Shape& window, const PoolOptions& options)
    : Func(with(max_pool1d, window, options)) {}
MaxPool2d::MaxPool2d(const Shape& window, const PoolOptions& options)
    : Func(with(max_pool2d, window, options)) {}
AvgPool1d::AvgPool1d(const Shape& window, const PoolOptions& options)
    : Func(with(avg_pool1d, window, options)) {}
AvgPool2d::AvgPool2d(const Shape& window, const PoolOptions& options)
    : Func(with(avg_pool2d, window, options)) {}
AdaptiveAvgPool1d::AdaptiveAvgPool1d(const Shape& lengths)
    : Func(with(adaptive_avg_pool1d, lengths)) {}
AdaptiveAvgPool2d::AdaptiveAvgPool2d(const Shape& lengths)
    : Func(with(adaptive_avg_pool2d, lengths)) {}

}  // namespace tenon::nn
