// Functions about NaN, infinities, options and complex parts.
#include <tenon/elementwise.hpp>
#include <tenon/math.hpp>
#include <tenon/reductions.hpp>
#include <tenon/views.hpp>

#include "ops/math/composing.hpp"

namespace tenon {
namespace core {
namespace {

double greatest_finite(DType dtype) {
  if (is_half(dtype)) {
    return dtype == float16 ? 0x1.ffcp15 : 0x1.fep127;
  }
  return dtype == float32 ? std::numeric_limits<float>::max() : std::numeric_limits<double>::max();
}

Tensor equals_infinity(std::string_view op, const Operand& x, double which) {
  const Composing call(op, {x});
  call.real(dtype_of_all(x));
  return equal(x, which);
}

}  // namespace
}  // namespace core

using core::as_dtype;
using core::Composing;
using core::dtype_of_all;

Tensor nan_to_num(Operand x, double nan, std::optional<double> posinf,
                  std::optional<double> neginf) {
  const Composing call("nan_to_num", {x});
  const DType dtype = dtype_of_all(x);
  if (!is_inexact(dtype)) {
    return astype(x, dtype);
  }
  const double greatest = core::greatest_finite(part_dtype(dtype));
  const auto replaced = [&](const Tensor& part) {
    Tensor above = where(part == core::infinity, posinf.value_or(greatest), part);
    Tensor below = where(part == -core::infinity, neginf.value_or(-greatest), std::move(above));
    return where(isnan(part), nan, std::move(below));
  };
  return is_complex(dtype) ? make_complex(replaced(real_part(x)), replaced(imag_part(x)))
                           : replaced(as_dtype(x, dtype));
}

Tensor isclose(Operand x, Operand y, const CloseOptions& options) {
  const Composing call("isclose", {x, y});
  const bool y_is_exact = y.tensor() != nullptr && !is_inexact(y.tensor()->dtype());
  const DType dtype = promote_types(dtype_of_all(x, y, 1.0), y_is_exact ? float64 : boolean);
  const Tensor a = as_dtype(x, dtype);
  const Tensor b = as_dtype(y, dtype);
  Tensor close = ((abs(a - b) <= options.atol + (options.rtol * abs(b))) & isfinite(b)) | (a == b);
  return options.equal_nan ? std::move(close) | (isnan(a) & isnan(b)) : close;
}

bool allclose(Operand x, Operand y, const CloseOptions& options) {
  const Composing call("allclose", {x, y});
  return all(isclose(x, y, options)).item<bool>();
}

Tensor angle(Operand z, bool degrees) {
  const Composing call("angle", {z});
  Tensor radians = is_complex(dtype_of_all(z)) ? atan2(imag_part(z), real_part(z)) : atan2(0, z);
  return degrees ? rad2deg(std::move(radians)) : radians;
}

Tensor isreal(Operand z) {
  const Composing call("isreal", {z});
  return imag_part(z) == 0;
}

Tensor iscomplex(Operand z) {
  const Composing call("iscomplex", {z});
  return imag_part(z) != 0;
}

Tensor real_if_close(const Tensor& z, double tolerance) {
  const Composing call("real_if_close", {z});
  if (!is_complex(z.dtype())) {
    return z;
  }
  if (tolerance > 1) {
    tolerance *= z.dtype() == complex64 ? 0x1p-23 : 0x1p-52;
  }
  return all(abs(imag_part(z)) < tolerance).item<bool>() ? real(z) : z;
}

Tensor fmax(Operand x, Operand y) {
  const Composing call("fmax", {x, y});
  return where(isnan(y) | greater_equal(x, y), x, y);
}

Tensor fmin(Operand x, Operand y) {
  const Composing call("fmin", {x, y});
  return where(isnan(y) | less_equal(x, y), x, y);
}

Tensor isposinf(Operand x) { return core::equals_infinity("isposinf", x, core::infinity); }
Tensor isneginf(Operand x) { return core::equals_infinity("isneginf", x, -core::infinity); }

}  // namespace tenon
