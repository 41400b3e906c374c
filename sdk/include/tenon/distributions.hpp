// Draws from further distributions. They are computed from those of random.hpp, so one seed gives
// one stream on every backend, to rounding.
//
// Parameters are real numbers or tensors. They broadcast to `shape` (else ShapeError), which is by
// default their own. One outside its range is a ValueError; for a tensor, the call waits to know.
#pragma once

#include <tenon/export.h>

#include <optional>
#include <tenon/random.hpp>
#include <tenon/spare.hpp>
#include <tenon/tensor.hpp>

namespace tenon {

/// low + (high - low) u, for u uniform in [0, 1), of a float dtype. Rounding may give `high`.
TENON_API Tensor uniform(Generator& generator, Operand low = 0.0, Operand high = 1.0,
                         const std::optional<Shape>& shape = {}, DType dtype = float64);

/// With mean `loc` and standard deviation `scale`, of a float or complex dtype.
TENON_API Tensor normal(Generator& generator, Operand loc = 0.0, Operand scale = 1.0,
                        const std::optional<Shape>& shape = {}, DType dtype = float64);

/// With mean `scale`, of a float dtype.
TENON_API Tensor exponential(Generator& generator, Operand scale = 1.0,
                             const std::optional<Shape>& shape = {}, DType dtype = float64);

/// int64 counts with mean `rate`, from 0 to 9e18. No rate is approximated by another distribution.
/// The call waits for its device a few times.
TENON_API Tensor poisson(Generator& generator, Operand rate = 1.0,
                         const std::optional<Shape>& shape = {});

/// 0, 1, ..., count - 1 in a random order, as int64.
TENON_API Tensor permutation(Generator& generator, std::int64_t count);
/// The slices along an axis in a random order.
TENON_API Tensor permutation(Generator& generator, const Tensor& x, std::int64_t axis = 0);

struct ChoiceOptions {
  /// Whether one may be drawn again.
  bool replace = true;
  /// A probability for each. By default they are equal.
  std::optional<Tensor> p = {};
  Spare spare = {};
};

/// Integers below `count`, as int64. `take` turns them into elements of a tensor.
TENON_API Tensor choice(Generator& generator, std::int64_t count, const Shape& shape = {},
                        const ChoiceOptions& options = {});

}  // namespace tenon
