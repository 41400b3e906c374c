// Rounding, remainders and a few functions of one real variable.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <tenon/elementwise.hpp>
#include <tenon/math.hpp>

#include "ops/math/composing.hpp"

namespace tenon {
namespace core {
namespace {

/// `formula` of x as `dtype`, with 16-bit floats computed in float32.
template <class Formula>
Tensor computed_as(const Operand& x, DType dtype, const Formula& formula) {
  return asarray(formula(as_dtype(x, working_dtype(dtype))), dtype);
}

Tensor scaled_angle(std::string_view op, const Operand& x, double factor) {
  const Composing call(op, {x});
  return computed_as(x, float_holding(call.real(dtype_of_all(x))),
                     [&](const Tensor& angle) { return angle * factor; });
}

/// 1 + r(1) t (1 + r(2) t (1 + ...)), with `terms` factors r.
template <class Ratio>
Tensor nested_series(const Tensor& t, int terms, const Ratio& ratio) {
  Tensor total = (t * ratio(terms)) + 1;
  for (int k = terms - 1; k > 0; --k) {
    total = (std::move(total) * t * ratio(k)) + 1;
  }
  return total;
}

/// The power series up to 20, and beyond that the asymptotic one. All their terms are positive.
Tensor bessel_i0(const Tensor& signed_x) {
  constexpr double border = 20;
  const bool is_wide = signed_x.dtype() == float64;
  const Tensor x = abs(signed_x);
  Tensor near = nested_series(square(minimum(x, border)), is_wide ? 34 : 24,
                              [](double k) { return 0.25 / (k * k); });
  const Tensor large = maximum(x, border);
  Tensor series = nested_series(1 / large, is_wide ? 24 : 7,
                                [](double k) { return ((2 * k) - 1) * ((2 * k) - 1) / (8 * k); });
  Tensor far = std::move(series) * exp(large) / sqrt(large * (2 * std::numbers::pi));
  return where(x <= border, std::move(near), std::move(far));
}

}  // namespace
}  // namespace core

using core::as_dtype;
using core::Composing;
using core::dtype_of_all;
using core::float_holding;

Tensor round(Operand x, std::int64_t decimals) {
  const Composing call("round", {x});
  const DType dtype = dtype_of_all(x);
  if (decimals == 0 || (decimals > 0 && !is_inexact(dtype))) {
    return round(x);
  }
  if (is_complex(dtype)) {
    return make_complex(round(real_part(x), decimals), round(imag_part(x), decimals));
  }
  const double scale = std::pow(10.0, std::abs(static_cast<double>(decimals)));
  Tensor rounded =
      decimals > 0 ? round(multiply(x, scale)) / scale : round(divide(x, scale)) * scale;
  // By way of int64, so that a narrow integer wraps.
  const bool wraps = is_integer(dtype) && itemsize(dtype) < 8;
  return asarray(wraps ? astype(std::move(rounded), int64) : rounded, dtype);
}

Tensor rint(Operand x) {
  const Composing call("rint", {x});
  return round(as_dtype(x, float_holding(dtype_of_all(x))));
}

Tensor sinc(Operand x) {
  const Composing call("sinc", {x});
  return core::computed_as(x, core::inexact_dtype(dtype_of_all(x)), [](const Tensor& t) {
    // Its sine is itself, and unlike 0 it divides.
    constexpr double tiny = 1e-15;
    const Tensor angle = where(t == 0, tiny, t * std::numbers::pi);
    return sin(angle) / angle;
  });
}

Tensor fabs(Operand x) {
  const Composing call("fabs", {x});
  return abs(as_dtype(x, float_holding(call.real(dtype_of_all(x)))));
}

Tensor deg2rad(Operand x) { return core::scaled_angle("deg2rad", x, std::numbers::pi / 180); }
Tensor rad2deg(Operand x) { return core::scaled_angle("rad2deg", x, 180 / std::numbers::pi); }

Tensor i0(Operand x) {
  const Composing call("i0", {x});
  return core::computed_as(x, core::inexact_dtype(call.real(dtype_of_all(x))), core::bessel_i0);
}

Tensor heaviside(Operand x, Operand at_zero) {
  const Composing call("heaviside", {x, at_zero});
  const DType dtype = float_holding(call.real(dtype_of_all(x, at_zero)));
  const Tensor t = as_dtype(x, dtype);
  return where(t == 0, as_dtype(at_zero, dtype), maximum(sign(t), 0));
}

std::pair<Tensor, Tensor> modf(Operand x) {
  const Composing call("modf", {x});
  const Tensor t = as_dtype(x, float_holding(call.real(dtype_of_all(x))));
  const Tensor whole = trunc(t);
  return {copysign(where(isinf(t), 0, t - whole), t), whole};
}

Tensor fmod(Operand x, Operand y) {
  const Composing call("fmod", {x, y});
  const DType dtype = call.real(dtype_of_all(x, y));
  if (is_float(dtype)) {
    const Tensor dividend = as_dtype(x, dtype);
    return copysign(remainder(abs(dividend), abs(as_dtype(y, dtype))), dividend);
  }
  const Tensor rest = remainder(x, y);
  return where((rest != 0) & (less(x, 0) != less(y, 0)), rest - y, rest);
}

std::pair<Tensor, Tensor> divmod(Operand x, Operand y) {
  const Composing call("divmod", {x, y});
  return {floor_divide(x, y), remainder(x, y)};
}

}  // namespace tenon
