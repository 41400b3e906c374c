// Losses, with PyTorch's values. Types and errors are as in functional.hpp.
#pragma once

#include <tenon/export.h>

#include <tenon/spare.hpp>
#include <tenon/tensor.hpp>

namespace tenon::nn {

/// What becomes of the loss of each element.
enum class Reduction { none, mean, sum };

// In these five the target has exactly the input's shape: broadcasting (n, 1) against (n,) is a
// ShapeError, since it would train on the wrong thing. Weights broadcast to that shape.

/// d^2 and |d|, where d is x - target.
TENON_API Tensor mse_loss(const Tensor& x, const Tensor& target,
                          Reduction reduction = Reduction::mean);
TENON_API Tensor l1_loss(const Tensor& x, const Tensor& target,
                         Reduction reduction = Reduction::mean);
/// d^2 / 2 where |d| < delta, and delta (|d| - delta / 2) elsewhere.
TENON_API Tensor huber_loss(const Tensor& x, const Tensor& target,
                            Reduction reduction = Reduction::mean, double delta = 1);

/// -(t log p + (1 - t) log(1 - p)), with each logarithm at least -100. A probability or target
/// outside [0, 1] is a ValueError, and checking that waits for the device.
TENON_API Tensor binary_cross_entropy(const Tensor& probabilities, const Tensor& target,
                                      const Tensor& weight = {},
                                      Reduction reduction = Reduction::mean);
/// The same of sigmoid(logits), accurate for any logits. `pos_weight` multiplies the first term.
TENON_API Tensor binary_cross_entropy_with_logits(const Tensor& logits, const Tensor& target,
                                                  const Tensor& weight = {},
                                                  Reduction reduction = Reduction::mean,
                                                  const Tensor& pos_weight = {});

struct ClassLossOptions {
  /// One for each class. A mean over class numbers is divided by the sum of their weights.
  Tensor weight = {};
  /// A class number that adds nothing to the loss, and is not counted.
  std::int64_t ignore_index = -100;
  Reduction reduction = Reduction::mean;
  /// The share of each target that is spread evenly over all classes.
  double label_smoothing = 0;
  Spare spare = {};
};

// The input is (n, classes, ...) or (classes,). The target holds class numbers, of any integer type
// and without that axis, or probabilities in the input's shape. Class numbers are read on the host,
// and one out of range is an IndexError.

/// Minus the log-probability of the target.
TENON_API Tensor nll_loss(const Tensor& log_probabilities, const Tensor& target,
                          const ClassLossOptions& options = {});
/// `nll_loss` of `log_softmax`, which is never stored.
TENON_API Tensor cross_entropy(const Tensor& logits, const Tensor& target,
                               const ClassLossOptions& options = {});

}  // namespace tenon::nn
