#include <tenon/arrange.hpp>
#include <tenon/elementwise.hpp>
#include <tenon/linalg.hpp>
#include <tenon/reductions.hpp>
#include <tenon/statistics.hpp>
#include <tenon/views.hpp>

#include "ops/math/composing.hpp"

namespace tenon {
namespace core {
namespace {

/// A row for each variable.
Tensor variables_of(const Composing& call, const Tensor& x, bool rowvar) {
  if (x.rank() > 2) {
    fail<ShapeError>("{}: expected a vector or a matrix, got shape {}", call.op(), x.shape());
  }
  if (x.rank() < 2) {
    return reshape(x, {1, x.numel()});
  }
  return rowvar ? x : transpose(x);
}

Tensor observation_weights(const Composing& call, const std::optional<Tensor>& weights,
                           std::int64_t observations, bool are_whole) {
  if (!weights) {
    return ones({observations});
  }
  call.real(weights->dtype());
  if (weights->shape() != Shape{observations}) {
    fail<ShapeError>("{}: expected a weight for each of {} observations, got shape {}", call.op(),
                     observations, weights->shape());
  }
  Tensor wide = asarray(*weights, float64);
  if (any((wide < 0) | ((wide != floor(wide)) & are_whole)).item<bool>()) {
    fail<ValueError>("{}: expected {} that are not negative", call.op(),
                     are_whole ? "whole frequencies" : "weights");
  }
  return wide;
}

Tensor covariances(const Composing& call, const Tensor& x, const CovOptions& options) {
  Tensor rows = variables_of(call, x, options.rowvar);
  if (options.y) {
    // As in NumPy, a second set that has one row is one variable.
    const bool is_one = options.y->rank() == 2 && options.y->size(0) == 1;
    rows = concatenate({rows, variables_of(call, *options.y, options.rowvar || is_one)});
  }
  const DType dtype = options.dtype.value_or(promote_types(rows.dtype(), float64));
  if (!is_inexact(dtype)) {
    fail<DTypeError>("{}: expected a float or complex dtype, got {}", call.op(), dtype);
  }
  rows = asarray(rows, working_dtype(dtype));
  const std::int64_t observations = rows.size(1);
  if (!options.fweights && !options.aweights) {
    const Tensor centred = rows - mean(rows, 1, true);
    const double freedom = std::max(static_cast<double>(observations) - options.correction, 0.0);
    const Tensor mirror = is_complex(dtype) ? conj(centred) : centred;
    return asarray(matmul(centred, transpose(mirror)) / freedom, dtype);
  }
  const DType part = part_dtype(rows.dtype());
  const Tensor importance = observation_weights(call, options.aweights, observations, false);
  const Tensor weights =
      asarray(observation_weights(call, options.fweights, observations, true) * importance, part);
  const Tensor total = sum(weights);
  const Tensor centred = rows - (sum(rows * weights, 1, true) / total);
  const Tensor freedom = total - (options.correction * sum(weights * importance) / total);
  return asarray(matmul(centred, transpose(conj(centred * weights))) / maximum(freedom, 0), dtype);
}

}  // namespace
}  // namespace core

Tensor cov(const Tensor& x, const CovOptions& options) {
  const core::Composing call("cov", TENON_SLOT_MATMUL, {&x, core::given(options.y)});
  return squeeze(core::covariances(call, x, options));
}

Tensor corrcoef(const Tensor& x, const CovOptions& options) {
  const core::Composing call("corrcoef", TENON_SLOT_MATMUL, {&x, core::given(options.y)});
  const Tensor matrix = core::covariances(call, x, options);
  if (matrix.numel() == 1) {
    return squeeze(matrix / matrix);
  }
  const Tensor deviations = sqrt(real_part(diagonal(matrix)));
  // Rounding could leave [-1, 1].
  const auto normalised = [&](const Tensor& part) {
    return clip(part / expand_dims(deviations, 1) / deviations, -1, 1);
  };
  return is_complex(matrix.dtype())
             ? make_complex(normalised(real(matrix)), normalised(imag(matrix)))
             : normalised(matrix);
}

}  // namespace tenon
