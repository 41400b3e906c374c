// Layers, with PyTorch's variables: their names, shapes and initial distributions. Each computes
// the function of its name in functional.hpp. A size or option out of range is a ValueError.
#pragma once

#include <tenon/export.h>

#include <functional>
#include <tenon/nn/functional.hpp>
#include <tenon/nn/module.hpp>
#include <tenon/spare.hpp>
#include <utility>

namespace tenon::nn {

/// What most layers have. Either may hold nothing.
class TENON_API Weighted : public Module {
 public:
  [[nodiscard]] const Tensor& weight() const { return weight_; }
  [[nodiscard]] const Tensor& bias() const { return bias_; }

 protected:
  using Module::Module;
  Tensor weight_;
  Tensor bias_;
};

class TENON_API Linear : public Weighted {
 public:
  Linear(const VarBuilder& vb, std::int64_t inputs, std::int64_t outputs, bool bias = true);
  [[nodiscard]] Tensor forward(const Tensor& x) const override;
};

/// `Conv2d(vb, 1, 16, {3}, {.padding = {1}})`. The window has one length, or one for each axis.
class TENON_API Conv : public Weighted {
 public:
  [[nodiscard]] Tensor forward(const Tensor& x) const override;

 protected:
  Conv(int spatial_axes, const VarBuilder& vb, std::int64_t channels, std::int64_t filters,
       const Shape& window, ConvolutionOptions options, bool bias);

 private:
  ConvolutionOptions options_;
};

struct TENON_API Conv1d : Conv {
  Conv1d(const VarBuilder& vb, std::int64_t channels, std::int64_t filters, const Shape& window,
         const ConvolutionOptions& options = {}, bool bias = true)
      : Conv(1, vb, channels, filters, window, options, bias) {}
};

struct TENON_API Conv2d : Conv {
  Conv2d(const VarBuilder& vb, std::int64_t channels, std::int64_t filters, const Shape& window,
         const ConvolutionOptions& options = {}, bool bias = true)
      : Conv(2, vb, channels, filters, window, options, bias) {}
};

class TENON_API Embedding : public Weighted {
 public:
  /// The row `padding_idx` starts as zeros.
  Embedding(const VarBuilder& vb, std::int64_t rows, std::int64_t width,
            std::optional<std::int64_t> padding_idx = {});
  [[nodiscard]] Tensor forward(const Tensor& indices) const override;

 private:
  std::optional<std::int64_t> padding_idx_;
};

struct LayerNormConfig {
  double eps = 1e-5;
  /// Whether it has a weight and, unless `bias` is false, a bias.
  bool affine = true;
  bool bias = true;
  Spare spare = {};
};

class TENON_API LayerNorm : public Weighted {
 public:
  LayerNorm(const VarBuilder& vb, Shape shape, const LayerNormConfig& config = {});
  [[nodiscard]] Tensor forward(const Tensor& x) const override;

 private:
  Shape shape_;
  double eps_;
};

class TENON_API RMSNorm : public Weighted {
 public:
  RMSNorm(const VarBuilder& vb, Shape shape, std::optional<double> eps = {}, bool affine = true);
  [[nodiscard]] Tensor forward(const Tensor& x) const override;

 private:
  Shape shape_;
  std::optional<double> eps_;
};

struct BatchNormConfig {
  double eps = 1e-5;
  std::optional<double> momentum = 0.1;
  bool affine = true;
  bool track_running_stats = true;
  Spare spare = {};
};

/// Takes (n, channels, ...) with any further axes.
class TENON_API BatchNorm : public Weighted {
 public:
  BatchNorm(const VarBuilder& vb, std::int64_t channels, const BatchNormConfig& config = {});
  [[nodiscard]] Tensor forward(const Tensor& x) const override;
  [[nodiscard]] const RunningStatistics& running() const { return running_; }

 private:
  RunningStatistics running_;
  BatchNormOptions options_;
};
using BatchNorm1d = BatchNorm;
using BatchNorm2d = BatchNorm;

/// Draws from the VarBuilder's generator. Outside training it returns its input.
class TENON_API Dropout : public Module {
 public:
  explicit Dropout(const VarBuilder& vb, double p = 0.5);
  [[nodiscard]] Tensor forward(const Tensor& x) const override;

 private:
  double p_;
};

struct MultiheadConfig {
  double dropout = 0;
  bool bias = true;
  /// By default the queries' width.
  std::optional<std::int64_t> key_width = {};
  std::optional<std::int64_t> value_width = {};
  bool batch_first = false;
  Spare spare = {};
};

class TENON_API MultiheadAttention : public Module {
 public:
  MultiheadAttention(const VarBuilder& vb, std::int64_t width, std::int64_t heads,
                     const MultiheadConfig& config = {});
  /// Self-attention without masks.
  [[nodiscard]] Tensor forward(const Tensor& x) const override;
  [[nodiscard]] AttentionResult attend(const Tensor& query, const Tensor& key, const Tensor& value,
                                       const MultiheadCall& call = {}) const;

 private:
  Projections projections_;
  Heads heads_;
};

/// Any function of one tensor as a layer: `Func([](const Tensor& x) { return tanh(x); })`.
class TENON_API Func : public Module {
 public:
  explicit Func(std::function<Tensor(const Tensor&)> function) : function_(std::move(function)) {}
  [[nodiscard]] Tensor forward(const Tensor& x) const override;

 private:
  std::function<Tensor(const Tensor&)> function_;
};

struct TENON_API ReLU : Func {
  ReLU();
};
struct TENON_API GELU : Func {
  explicit GELU(Approximate approximate = Approximate::none);
};
struct TENON_API SiLU : Func {
  SiLU();
};
struct TENON_API Sigmoid : Func {
  Sigmoid();
};
struct TENON_API Tanh : Func {
  Tanh();
};
struct TENON_API Softmax : Func {
  explicit Softmax(std::int64_t axis = -1);
};
struct TENON_API LogSoftmax : Func {
  explicit LogSoftmax(std::int64_t axis = -1);
};
struct TENON_API Flatten : Func {
  explicit Flatten(std::int64_t first = 1, std::int64_t last = -1);
};
struct TENON_API MaxPool1d : Func {
  explicit MaxPool1d(const Shape& window, const PoolOptions& options = {});
};
struct TENON_API MaxPool2d : Func {
  explicit MaxPool2d(const Shape& window, const PoolOptions& options = {});
};
struct TENON_API AvgPool1d : Func {
  explicit AvgPool1d(const Shape& window, const PoolOptions& options = {});
};
struct TENON_API AvgPool2d : Func {
  explicit AvgPool2d(const Shape& window, const PoolOptions& options = {});
};
struct TENON_API AdaptiveAvgPool1d : Func {
  explicit AdaptiveAvgPool1d(const Shape& lengths);
};
struct TENON_API AdaptiveAvgPool2d : Func {
  explicit AdaptiveAvgPool2d(const Shape& lengths);
};

}  // namespace tenon::nn
