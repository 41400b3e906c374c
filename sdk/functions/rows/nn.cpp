// The functions of `tenon.nn.functional`, with PyTorch's parameters.
#include <tenon/nn/functional.hpp>
#include <tenon/nn/losses.hpp>

#include "functions/rows/rows.hpp"

namespace tenon::functions {
namespace {

using Given = const Tensor&;
using Optional = const std::optional<Tensor>&;
using Text = std::string_view;

Tensor or_nothing(Optional x) { return x.value_or(Tensor()); }

nn::Reduction reduction_named(Text name) {
  return choice<nn::Reduction>("reduction", name, {"none", "mean", "sum"});
}

Tensor written_back(Given x, Given result, bool is_wanted) {
  if (is_wanted) {
    x.assign(result);
  }
  return is_wanted ? x : result;
}

template <auto Activation>
Tensor activated(Given x, bool inplace) {
  // The derivative may need the input as it is now.
  return written_back(x, Activation(inplace ? x.copy() : x), inplace);
}

template <auto Convolve>
Tensor convolved(Given x, Given weight, Optional bias, const Shape& stride, Value& padding,
                 const Shape& dilation, Int groups) {
  ConvolutionOptions options{stride, {0}, dilation, groups};
  const Text* word = padding.get<Text>();
  if (word == nullptr) {
    options.padding = to<Shape>(padding);
  } else if (choice_among("padding", *word, {"valid", "same"}) == 1 && weight.rank() > 2) {
    const Shape window(std::span(weight.shape().begin() + 2, weight.shape().end()));
    options = nn::with_same_padding(options, window);
  }
  return Convolve(x, weight, or_nothing(bias), options);
}

template <auto Pool>
Tensor max_pooled(Given x, const Shape& window, const std::optional<Shape>& stride,
                  const Shape& padding, const Shape& dilation, bool ceil_mode) {
  return Pool(x, window, {stride.value_or(Shape{}), padding, dilation, ceil_mode});
}

template <auto Pool>
Tensor avg_pooled(Given x, const Shape& window, const std::optional<Shape>& stride,
                  const Shape& padding, bool ceil_mode, bool count_include_pad) {
  return Pool(x, window, {stride.value_or(Shape{}), padding, {1}, ceil_mode, count_include_pad});
}

template <auto Loss>
Tensor pair_loss(Given x, Given target, Text reduction) {
  return Loss(x, target, reduction_named(reduction));
}

Tensor smoothed_loss(Given x, Given target, Optional weight, Int ignore_index, Text reduction,
                     double label_smoothing) {
  return nn::cross_entropy(
      x, target, {or_nothing(weight), ignore_index, reduction_named(reduction), label_smoothing});
}

void add_activations(Table& table) {
  table.add("nn.relu(input|x, inplace=False)", "max(x, 0).", activated<nn::relu>);
  table.add("nn.silu(input|x, inplace=False)", "x times its sigmoid.", activated<nn::silu>);
  table.add("nn.sigmoid(input|x)", "1 / (1 + exp(-x)).", nn::sigmoid);
  table.add("nn.gelu(input|x, approximate='none')",
            "x times the normal distribution function, or its 'tanh' approximation.",
            [](Given x, Text approximate) {
              return nn::gelu(
                  x, choice<nn::Approximate>("approximate", approximate, {"none", "tanh"}));
            });
  table.add("nn.softmax(input|x, dim|axis=-1)", "exp(x) over its sum along an axis.", nn::softmax);
  table.add("nn.log_softmax(input|x, dim|axis=-1)", "The logarithm of softmax.", nn::log_softmax);
}

void add_layers(Table& table) {
  table.add(
      "nn.linear(input|x, weight, bias=None)", "x @ weight.T + bias.",
      [](Given x, Given weight, Optional bias) { return nn::linear(x, weight, or_nothing(bias)); });
  table.add("nn.conv1d(input|x, weight, bias=None, stride=1, padding=0, dilation=1, groups=1)",
            "Filters (f, c / groups, k) slid along (n, c, l). Padding may be 'same' or 'valid'.",
            convolved<nn::conv1d>);
  table.add(
      "nn.conv2d(input|x, weight, bias=None, stride=1, padding=0, dilation=1, groups=1)",
      "Filters (f, c / groups, p, q) slid over (n, c, h, w). Padding may be 'same' or 'valid'.",
      convolved<nn::conv2d>);
  table.add("nn.embedding(input|x, weight, padding_idx=None)", "The weight's rows at some indices.",
            [](const Indices& indices, Given weight, MaybeInt padding_idx) {
              return nn::embedding(indices.tensor, weight, padding_idx);
            });
  table.add("nn.flatten_axes(input|x, start_dim=0, end_dim=-1)", "With a run of axes as one.",
            nn::flatten);
  table.add("nn.dropout(input|x, p, generator, inplace=False)",
            "Each element is 0 with probability p, and otherwise divided by 1 - p.",
            [](Given x, double p, Generator& generator, bool inplace) {
              return written_back(x, nn::dropout(x, p, generator), inplace);
            });
  table.add(
      "nn.scaled_dot_product_attention(query, key, value, attn_mask=None, dropout_p=0.0, "
      "is_causal=False, scale=None, generator=None)",
      "softmax(query @ key.T * scale + mask) @ value.",
      [](Given query, Given key, Given value, Optional mask, double dropout, bool is_causal,
         std::optional<double> scale, Value& generator) {
        return nn::scaled_dot_product_attention(
            query, key, value,
            {or_nothing(mask), is_causal, scale, dropout,
             generator.is_none() ? nullptr : &to<Generator>(generator)});
      });
}

void add_normalisations(Table& table) {
  table.add("nn.layer_norm(input|x, normalized_shape, weight=None, bias=None, eps=1e-05)",
            "With mean 0 and variance 1 over the last axes, then weighted.",
            [](Given x, const Shape& shape, Optional weight, Optional bias, double eps) {
              return nn::layer_norm(x, shape, or_nothing(weight), or_nothing(bias), eps);
            });
  table.add("nn.rms_norm(input|x, normalized_shape, weight=None, eps=None)",
            "With mean square 1 over the last axes, then weighted.",
            [](Given x, const Shape& shape, Optional weight, std::optional<double> eps) {
              return nn::rms_norm(x, shape, or_nothing(weight), eps);
            });
  table.add(
      "nn.batch_norm(input|x, running_mean, running_var, weight=None, bias=None, training=False, "
      "momentum=0.1, eps=1e-05, *, num_batches_tracked=None)",
      "Normalises each channel. In training it updates the running statistics in place.",
      [](Given x, Optional mean, Optional variance, Optional weight, Optional bias, bool training,
         std::optional<double> momentum, double eps, Optional batches) {
        return nn::batch_norm(x, {or_nothing(mean), or_nothing(variance), or_nothing(batches)},
                              or_nothing(weight), or_nothing(bias), training, {eps, momentum});
      });
}

void add_poolings(Table& table) {
  table.add(
      "nn.max_pool1d(input|x, kernel_size, stride=None, padding=0, dilation=1, ceil_mode=False)",
      "The maximum of each window along the last axis.", max_pooled<nn::max_pool1d>);
  table.add(
      "nn.max_pool2d(input|x, kernel_size, stride=None, padding=0, dilation=1, ceil_mode=False)",
      "The maximum of each window over the last two axes.", max_pooled<nn::max_pool2d>);
  table.add(
      "nn.avg_pool1d(input|x, kernel_size, stride=None, padding=0, ceil_mode=False, "
      "count_include_pad=True)",
      "The mean of each window along the last axis.", avg_pooled<nn::avg_pool1d>);
  table.add(
      "nn.avg_pool2d(input|x, kernel_size, stride=None, padding=0, ceil_mode=False, "
      "count_include_pad=True)",
      "The mean of each window over the last two axes.", avg_pooled<nn::avg_pool2d>);
  table.add("nn.adaptive_avg_pool1d(input|x, output_size)",
            "Means of windows that give the last axis this length.", nn::adaptive_avg_pool1d);
  table.add("nn.adaptive_avg_pool2d(input|x, output_size)",
            "Means of windows that give the last two axes these lengths.", nn::adaptive_avg_pool2d);
}

void add_losses(Table& table) {
  table.add("nn.mse_loss(input|x, target, *, reduction='mean')", "The squared difference.",
            pair_loss<nn::mse_loss>);
  table.add("nn.l1_loss(input|x, target, *, reduction='mean')", "The absolute difference.",
            pair_loss<nn::l1_loss>);
  table.add("nn.huber_loss(input|x, target, reduction='mean', delta=1.0)",
            "Half the squared difference up to delta, and a straight line beyond.",
            [](Given x, Given target, Text reduction, double delta) {
              return nn::huber_loss(x, target, reduction_named(reduction), delta);
            });
  table.add("nn.binary_cross_entropy(input|x, target, weight=None, *, reduction='mean')",
            "The cross-entropy of probabilities for two classes.",
            [](Given x, Given target, Optional weight, Text reduction) {
              return nn::binary_cross_entropy(x, target, or_nothing(weight),
                                              reduction_named(reduction));
            });
  table.add(
      "nn.binary_cross_entropy_with_logits(input|x, target, weight=None, *, reduction='mean', "
      "pos_weight=None)",
      "The binary cross-entropy of the input's sigmoid.",
      [](Given x, Given target, Optional weight, Text reduction, Optional pos_weight) {
        return nn::binary_cross_entropy_with_logits(
            x, target, or_nothing(weight), reduction_named(reduction), or_nothing(pos_weight));
      });
  table.add("nn.nll_loss(input|x, target, weight=None, *, ignore_index=-100, reduction='mean')",
            "Minus the target's log-probability. Classes lie along axis 1.",
            [](Given x, Given target, Optional weight, Int ignore_index, Text reduction) {
              return nn::nll_loss(x, target,
                                  {or_nothing(weight), ignore_index, reduction_named(reduction)});
            });
  table.add(
      "nn.cross_entropy(input|x, target, weight=None, *, ignore_index=-100, reduction='mean', "
      "label_smoothing=0.0)",
      "nll_loss of log_softmax. The target holds class numbers or probabilities.", smoothed_loss);
}

}  // namespace

void add_nn(Table& table) {
  add_activations(table);
  add_layers(table);
  add_normalisations(table);
  add_poolings(table);
  add_losses(table);
}

}  // namespace tenon::functions
