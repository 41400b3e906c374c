// What layers compute, with PyTorch's layouts and values. All of these record gradients.
//
// A tensor argument that may be left out is given as `{}`. Operands are promoted as everywhere
// else. Where a formula needs real numbers, integers become float64, 16-bit floats are computed in
// float32, and complex numbers are a DTypeError. Shapes that do not fit are a ShapeError, and an
// option out of its range is a ValueError.
#pragma once

#include <tenon/export.h>

#include <optional>
#include <tenon/convolution.hpp>
#include <tenon/random.hpp>
#include <tenon/spare.hpp>
#include <tenon/tensor.hpp>

namespace tenon::nn {

/// x W^T + b, for x (..., in), W (out, in) and b (out,).
TENON_API Tensor linear(const Tensor& x, const Tensor& weight, const Tensor& bias = {});

/// `conv`, plus a bias for each filter. x may lack its batch axis.
TENON_API Tensor conv1d(const Tensor& x, const Tensor& weight, const Tensor& bias = {},
                        const ConvolutionOptions& options = {});
TENON_API Tensor conv2d(const Tensor& x, const Tensor& weight, const Tensor& bias = {},
                        const ConvolutionOptions& options = {});
/// `options`, whose stride is 1, padded so that filters of this spatial shape keep a signal's.
TENON_API ConvolutionOptions with_same_padding(ConvolutionOptions options, const Shape& window);

/// The rows of `weight` at `indices`. One that is negative or too large is an IndexError. The row
/// `padding_idx` gets no gradient.
TENON_API Tensor embedding(const Tensor& indices, const Tensor& weight,
                           std::optional<std::int64_t> padding_idx = {});

/// Each element is 0 with probability p, and otherwise divided by 1 - p.
TENON_API Tensor dropout(const Tensor& x, double p, Generator& generator);

/// With the axes from `first` to `last` joined into one.
TENON_API Tensor flatten(const Tensor& x, std::int64_t first, std::int64_t last = -1);

// ---- Activations --------------------------------------------------------------------------------

enum class Approximate { none, tanh };

/// max(x, 0), whose slope at 0 is 0.
TENON_API Tensor relu(const Tensor& x);
/// x times the normal distribution function of x, by erf or by the usual tanh formula.
TENON_API Tensor gelu(const Tensor& x, Approximate approximate = Approximate::none);
/// 1 / (1 + exp(-x)), and x times that.
TENON_API Tensor sigmoid(const Tensor& x);
TENON_API Tensor silu(const Tensor& x);
/// exp(x) over its sum along an axis, and the logarithm of that. Neither overflows. A line that is
/// all -inf gives NaN.
TENON_API Tensor softmax(const Tensor& x, std::int64_t axis = -1);
TENON_API Tensor log_softmax(const Tensor& x, std::int64_t axis = -1);

// ---- Normalisation ------------------------------------------------------------------------------

/// (x - mean) / sqrt(variance + eps) * weight + bias over x's last axes, whose lengths are `shape`,
/// as are those of the weight and the bias.
TENON_API Tensor layer_norm(const Tensor& x, const Shape& shape, const Tensor& weight = {},
                            const Tensor& bias = {}, double eps = 1e-5);
/// x / sqrt(mean(x^2) + eps) * weight. By default eps is that of the type that it is computed in.
TENON_API Tensor rms_norm(const Tensor& x, const Shape& shape, const Tensor& weight = {},
                          std::optional<double> eps = {});

/// What `batch_norm` remembers: a mean and a variance for each channel, and a 0-d count.
struct RunningStatistics {
  Tensor mean;
  Tensor variance;
  Tensor batches;
};

struct BatchNormOptions {
  double eps = 1e-5;
  /// The weight of a new batch in the running statistics. With none, all batches weigh the same.
  std::optional<double> momentum = 0.1;
  Spare spare = {};
};

/// Normalises each channel of x (n, c, ...). In training, and if there are no running statistics,
/// it uses the batch's own. In training it also updates, in place, the running ones that it has.
TENON_API Tensor batch_norm(const Tensor& x, const RunningStatistics& running, const Tensor& weight,
                            const Tensor& bias, bool training,
                            const BatchNormOptions& options = {});

// ---- Pooling, over the last axes of (n, c, ...) or (c, ...) -------------------------------------

/// Each list, like the window, has one value for all pooled axes or one for each.
struct PoolOptions {
  /// By default the window's.
  Shape stride = {};
  /// At both ends, and at most half a window.
  Shape padding = {0};
  Shape dilation = {1};
  /// Keeps a last window that hangs over the end.
  bool ceil_mode = false;
  /// Whether an average counts the padding.
  bool count_include_pad = true;
  Spare spare = {};
};

/// The gradient goes to the first greatest element of each window.
TENON_API Tensor max_pool1d(const Tensor& x, const Shape& window, const PoolOptions& options = {});
TENON_API Tensor max_pool2d(const Tensor& x, const Shape& window, const PoolOptions& options = {});
TENON_API Tensor avg_pool1d(const Tensor& x, const Shape& window, const PoolOptions& options = {});
TENON_API Tensor avg_pool2d(const Tensor& x, const Shape& window, const PoolOptions& options = {});
/// Averages of windows that are chosen to give these lengths. `{1}` is global pooling.
TENON_API Tensor adaptive_avg_pool1d(const Tensor& x, const Shape& lengths);
TENON_API Tensor adaptive_avg_pool2d(const Tensor& x, const Shape& lengths);

// ---- Attention ----------------------------------------------------------------------------------

struct AttentionOptions {
  /// Broadcasts to (..., queries, keys). Floats are added to the scores. Bools are true where a
  /// query may attend.
  Tensor mask = {};
  /// Query i attends to keys 0 to i only.
  bool is_causal = false;
  /// By default 1 / sqrt(the queries' width).
  std::optional<double> scale = {};
  /// Of the weights. It takes a generator.
  double dropout = 0;
  Generator* generator = nullptr;
  Spare spare = {};
};

/// softmax(query key^T * scale + mask) value, for (..., queries, width), (..., keys, width) and
/// (..., keys, value width). A query that may attend to nothing gives zeros.
TENON_API Tensor scaled_dot_product_attention(const Tensor& query, const Tensor& key,
                                              const Tensor& value,
                                              const AttentionOptions& options = {});

/// The parameters of PyTorch's MultiheadAttention. `in_weight` stacks the next three, which take
/// its place where keys or values have another width than queries.
struct Projections {
  Tensor in_weight = {};
  Tensor query_weight = {};
  Tensor key_weight = {};
  Tensor value_weight = {};
  Tensor in_bias = {};
  Tensor out_weight = {};
  Tensor out_bias = {};
  Spare spare = {};
};

/// As in PyTorch, and unlike `AttentionOptions::mask`, bools are true where a query may not attend.
struct MultiheadCall {
  /// (batch, keys).
  Tensor key_padding_mask = {};
  /// (queries, keys) or (batch * heads, queries, keys).
  Tensor attn_mask = {};
  bool is_causal = false;
  bool need_weights = false;
  /// Over the heads.
  bool average_weights = true;
  Spare spare = {};
};

struct Heads {
  std::int64_t count = 1;
  /// Whether tensors are (batch, length, width), and not (length, batch, width).
  bool batch_first = false;
  double dropout = 0;
  Generator* generator = nullptr;
  Spare spare = {};
};

struct AttentionResult {
  Tensor output;
  /// If they were asked for: (batch, queries, keys), or (batch, heads, queries, keys).
  Tensor weights;
};

/// Projects the three, attends in each head, and projects the result. They may lack the batch axis.
TENON_API AttentionResult multi_head_attention(const Tensor& query, const Tensor& key,
                                               const Tensor& value, const Projections& projections,
                                               const Heads& heads, const MultiheadCall& call = {});

}  // namespace tenon::nn
