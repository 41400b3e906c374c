// Parts of the activations that losses and attention share. They take float32 or float64.
#pragma once

#include <tenon/tensor.hpp>

namespace tenon::nn {

/// The sigmoid's formula, with no derivative of its own.
Tensor logistic(const Tensor& x);

/// log_softmax is (x - peak) - log_total. Added up, the two would lose the digits of the second.
struct LogSumExp {
  /// The axis is not empty, and stays, with length 1.
  LogSumExp(const Tensor& x, int axis);

  Tensor peak;  ///< Outside the graph, since the result does not depend on it.
  Tensor log_total;
};

/// What softmax gives for a line that is all -inf.
enum class EmptyLine { nan, zeros };

/// softmax is powers / total.
struct Exponentials {
  /// Without recording. The powers are written to `out`, if that holds a tensor.
  Exponentials(Tensor x, int axis, EmptyLine empty, const Tensor& out = {});

  Tensor powers;
  Tensor total;
};

/// Along an axis that is not empty.
Tensor normalised_exponentials(const Tensor& x, int axis, EmptyLine empty);

}  // namespace tenon::nn
