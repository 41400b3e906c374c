#include <algorithm>
#include <cmath>
#include <tenon/distributions.hpp>
#include <tenon/elementwise.hpp>
#include <tenon/reductions.hpp>

#include "ops/distributions/parameters.hpp"
#include "ops/index/at_hand.hpp"
#include "ops/on_host.hpp"

namespace tenon {
namespace core {
namespace {

void check_scale(const Composing& call, const Operand& scale) {
  if (scale.tensor() == nullptr ? scale.scalar().as<double>() < 0
                                : any(less(scale, 0)).item<bool>()) {
    fail<ValueError>("{}: expected a scale that is not negative", call.op());
  }
}

void check_range(const Composing& call, bool is_valid) {
  if (!is_valid) {
    fail<ValueError>("{}: expected a finite range from low to high", call.op());
  }
}

/// Applies `formula` in place to a few float64 that nobody else has seen. False for any others.
bool rewrite_on_host(const Composing& call, const Tensor& fresh, auto formula) {
  if (fresh.dtype() != float64 || !may_work_on_host(call.request(), fresh.numel(), 256)) {
    return false;
  }
  const std::span<const double> seen = at_hand<double>(fresh);
  std::ranges::transform(seen, static_cast<double*>(data(fresh).storage->host_copy()), formula);
  return !seen.empty();
}

}  // namespace
}  // namespace core

using core::Composing;

Tensor uniform(Generator& generator, Operand low, Operand high, const std::optional<Shape>& shape,
               DType dtype) {
  const Composing call("uniform", TENON_SLOT_RANDOM, {low.tensor(), high.tensor()});
  const Shape drawn = core::drawn_shape(call, shape, {low, high});
  if (low.tensor() == nullptr && high.tensor() == nullptr) {
    const double width = high.scalar().as<double>() - low.scalar().as<double>();
    core::check_range(call, std::isfinite(width) && width >= 0);
    return asarray(asarray(rand(generator, drawn, dtype), core::working_dtype(dtype)) * width + low,
                   dtype);
  }
  const Tensor width = core::as_dtype(high, float64) - low;
  core::check_range(call, all(isfinite(width) & (width >= 0)).item<bool>());
  Tensor unit = rand(generator, drawn, dtype);
  return asarray((std::move(unit) * asarray(width, core::working_dtype(dtype))) + low, dtype);
}

Tensor normal(Generator& generator, Operand loc, Operand scale, const std::optional<Shape>& shape,
              DType dtype) {
  const Composing call("normal", TENON_SLOT_RANDN, {loc.tensor(), scale.tensor()});
  const Shape drawn = core::drawn_shape(call, shape, {loc, scale});
  core::check_scale(call, scale);
  Tensor standard = randn(generator, drawn, dtype);
  if (loc.tensor() == nullptr && scale.tensor() == nullptr) {
    const auto mean = loc.scalar().as<double>();
    const auto deviation = scale.scalar().as<double>();
    if (core::rewrite_on_host(call, standard, [=](double z) { return (z * deviation) + mean; })) {
      return standard;
    }
  }
  return asarray((std::move(standard) * scale) + loc, dtype);
}

Tensor exponential(Generator& generator, Operand scale, const std::optional<Shape>& shape,
                   DType dtype) {
  const Composing call("exponential", TENON_SLOT_RANDOM, {scale.tensor()});
  const Shape drawn = core::drawn_shape(call, shape, {scale});
  core::check_scale(call, scale);
  // 1 - u is exact, and never 0.
  Tensor unit = rand(generator, drawn, is_half(dtype) ? float32 : dtype);
  const bool is_flipped = core::rewrite_on_host(call, unit, [](double u) { return 1 - u; });
  Tensor logarithm = log(is_flipped ? std::move(unit) : 1 - std::move(unit));
  if (scale.tensor() == nullptr) {
    const auto mean = scale.scalar().as<double>();
    if (core::rewrite_on_host(call, logarithm, [=](double y) { return (0 - y) * mean; })) {
      return logarithm;
    }
  }
  return asarray((0 - std::move(logarithm)) * scale, dtype);
}

}  // namespace tenon
