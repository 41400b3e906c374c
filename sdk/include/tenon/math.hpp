// NumPy's elementwise functions beyond the array API standard. They are compositions of the ops in
// elementwise.hpp, and broadcast, promote, fuse and fail as those do.
#pragma once

#include <tenon/export.h>

#include <optional>
#include <tenon/spare.hpp>
#include <tenon/tensor.hpp>
#include <utility>

namespace tenon {

/// With NaN replaced by `nan`, and the infinities by default by the dtype's greatest and least
/// finite values. Complex numbers go part by part.
TENON_API Tensor nan_to_num(Operand x, double nan = 0, std::optional<double> posinf = {},
                            std::optional<double> neginf = {});

struct CloseOptions {
  double rtol = 1e-5;
  double atol = 1e-8;
  bool equal_nan = false;
  Spare spare = {};
};

/// Whether |x - y| <= atol + rtol |y|. An infinity is close only to itself.
TENON_API Tensor isclose(Operand x, Operand y, const CloseOptions& options = {});
/// Whether all are. It waits for the answer.
TENON_API bool allclose(Operand x, Operand y, const CloseOptions& options = {});

/// The angle from the positive real axis, in radians unless `degrees`.
TENON_API Tensor angle(Operand z, bool degrees = false);
/// Whether the imaginary part is 0, and whether it is not.
TENON_API Tensor isreal(Operand z);
TENON_API Tensor iscomplex(Operand z);
/// The real part if every imaginary part is under `tolerance`, and otherwise z. A tolerance over 1
/// counts the dtype's epsilons. It waits for the answer.
TENON_API Tensor real_if_close(const Tensor& z, double tolerance = 100);

/// The greater and the lesser. NaN only if both are.
TENON_API Tensor fmax(Operand x, Operand y);
TENON_API Tensor fmin(Operand x, Operand y);

/// To `decimals` places, which may be negative, with ties to even. As in NumPy it scales, rounds
/// and scales back in x's dtype.
TENON_API Tensor round(Operand x, std::int64_t decimals);

// Integers become floats in these.

/// `round`, as a float.
TENON_API Tensor rint(Operand x);
/// sin(pi x) / (pi x), and 1 at 0.
TENON_API Tensor sinc(Operand x);

// These also refuse complex numbers.

TENON_API Tensor fabs(Operand x);
TENON_API Tensor deg2rad(Operand x);
TENON_API Tensor rad2deg(Operand x);
/// The modified Bessel function of the first kind and order 0.
TENON_API Tensor i0(Operand x);
/// 0 where x is negative, 1 where it is positive, and `at_zero` where it is 0.
TENON_API Tensor heaviside(Operand x, Operand at_zero);
/// The fractional and the whole part, both with x's sign.
TENON_API std::pair<Tensor, Tensor> modf(Operand x);

// These refuse complex numbers, and keep integers.

/// The remainder with x's sign, as in C.
TENON_API Tensor fmod(Operand x, Operand y);
/// `floor_divide` and `remainder`.
TENON_API std::pair<Tensor, Tensor> divmod(Operand x, Operand y);
TENON_API Tensor isposinf(Operand x);
TENON_API Tensor isneginf(Operand x);

}  // namespace tenon
