#include "autograd/derivatives.hpp"

#include <algorithm>
#include <numbers>
#include <tenon/creation.hpp>
#include <tenon/op_table.hpp>

#include "autograd/rule.hpp"

namespace tenon::core {
namespace {

using At = const Point&;
using Number = std::complex<double>;

Scalar conjugate_number(const Scalar& value) {
  return is_complex(value.dtype()) ? Scalar(std::conj(value.as<Number>())) : value;
}

/// The chain rule, for a holomorphic op with this slope.
Tensor times(At p, const Operand& slope) {
  return slope.tensor() != nullptr ? p.gradient * conjugated(*slope.tensor())
                                   : p.gradient * conjugate_number(slope.scalar());
}

/// The same with the slope's reciprocal.
Tensor over(At p, const Operand& divisor) {
  return divisor.tensor() != nullptr ? p.gradient / conjugated(*divisor.tensor())
                                     : p.gradient / conjugate_number(divisor.scalar());
}

Tensor or_one(const Tensor& divisor) { return where(divisor == 0, 1, divisor); }

Tensor by_base(At p) {
  if (p.y.tensor() != nullptr) {
    return where(equal(p.y, 0), 0, times(p, p.y * pow(p.x, subtract(p.y, 1))));
  }
  const auto exponent = p.y.scalar().as<Number>();
  if (exponent == 0.0) {
    return {};
  }
  const Scalar lower = exponent.imag() == 0 ? Scalar(exponent.real() - 1) : Scalar(exponent - 1.0);
  return times(p, p.y * pow(p.x, lower));
}

Tensor by_exponent(At p) {
  const Tensor base = p.x.tensor() != nullptr ? *p.x.tensor() : astype(p.x, p.result.dtype());
  const Tensor is_flat = (base == 0) & (real_part(p.y) >= 0);
  return times(p, p.result * log(where(is_flat, 1, base)));
}

/// For the operand that gets nothing where `loses`, and half of a tie.
Tensor shared_unless(At p, const Tensor& loses) {
  return where(loses, 0, where(equal(p.x, p.y), p.gradient / 2, p.gradient));
}

Tensor of_angle(At p, const Operand& other) {
  const Tensor radius = or_one(hypot(p.x, p.y));
  return p.gradient * (other / radius) / radius;
}

Tensor of_sign(At p) {
  if (!is_complex(p.result.dtype())) {
    return {};
  }
  const Tensor turning = p.gradient - (conj(p.gradient) * square(p.result));
  return where(equal(p.x, 0), 0, turning / (2 * or_one(abs(p.x))));
}

Tensor one_minus_square(const Operand& x) { return subtract(1, x) * add(1, x); }

Tensor bell(At p) { return p.gradient * (exp(-square(p.x)) * (2 * std::numbers::inv_sqrtpi)); }

/// Reflects x to the right half, steps up to where the asymptotic series holds, and sums that.
Tensor digamma(const Tensor& x) {
  constexpr int steps = 10;
  // B(2k) / 2k, from the highest k.
  constexpr std::array series{1.0 / 12,  -691.0 / 32760, 1.0 / 132, -1.0 / 240,
                              1.0 / 252, -1.0 / 120,     1.0 / 12};
  const Tensor is_reflected = x < 0;
  const Tensor positive = where(is_reflected, 1 - x, x);
  const Tensor far = positive + steps;
  const Tensor small = 1 / square(far);
  Tensor tail = small * series[0];
  for (const double coefficient : std::span(series).subspan(1)) {
    tail = (std::move(tail) + coefficient) * small;
  }
  Tensor value = log(far) - (0.5 / far) - tail;
  for (int step = steps - 1; step >= 0; --step) {
    value = std::move(value) - (1 / (positive + step));
  }
  const Tensor fraction = where(is_reflected, x - round(x), 0.25);
  const Tensor mirrored = value - (std::numbers::pi / tan(std::numbers::pi * fraction));
  return where(fraction == 0, std::numeric_limits<double>::quiet_NaN(),
               where(is_reflected, mirrored, value));
}

constexpr Partial zero;
constexpr Partial one{uses_nothing, [](At p) { return p.gradient; }};
constexpr Partial minus_one{uses_nothing, [](At p) { return -p.gradient; }};

#define TENON_PARTIAL(uses, formula)             \
  Partial {                                      \
    uses, [](At p) -> Tensor { return formula; } \
  }
#define TENON_BINARY(op, by_x, by_y) \
  Derivative {                       \
    TENON_OP_##op, { by_x, by_y }    \
  }
#define TENON_UNARY(op, uses, formula) TENON_BINARY(op, TENON_PARTIAL(uses, formula), zero)

constexpr std::array derivatives{
    TENON_BINARY(INPUT, one, zero),
    TENON_BINARY(ADD, one, one),
    TENON_BINARY(SUBTRACT, one, minus_one),
    TENON_BINARY(MULTIPLY, TENON_PARTIAL(uses_y, times(p, p.y)),
                 TENON_PARTIAL(uses_x, times(p, p.x))),
    TENON_BINARY(DIVIDE, TENON_PARTIAL(uses_y, over(p, p.y)),
                 TENON_PARTIAL(uses_both, times(p, -divide(p.x, p.y) / p.y))),
    TENON_BINARY(FLOOR_DIVIDE, zero, zero),
    TENON_BINARY(REMAINDER, one, TENON_PARTIAL(uses_both, times(p, -floor_divide(p.x, p.y)))),
    TENON_BINARY(POW, TENON_PARTIAL(uses_both, by_base(p)),
                 TENON_PARTIAL(uses_both | uses_result, by_exponent(p))),
    TENON_BINARY(MAXIMUM, TENON_PARTIAL(uses_both, shared_unless(p, less(p.x, p.y))),
                 TENON_PARTIAL(uses_both, shared_unless(p, less(p.y, p.x)))),
    TENON_BINARY(MINIMUM, TENON_PARTIAL(uses_both, shared_unless(p, less(p.y, p.x))),
                 TENON_PARTIAL(uses_both, shared_unless(p, less(p.x, p.y)))),
    TENON_BINARY(ATAN2, TENON_PARTIAL(uses_both, of_angle(p, p.y)),
                 TENON_PARTIAL(uses_both, -of_angle(p, p.x))),
    TENON_BINARY(HYPOT, TENON_PARTIAL(uses_x | uses_result, times(p, p.x / or_one(p.result))),
                 TENON_PARTIAL(uses_y | uses_result, times(p, p.y / or_one(p.result)))),
    TENON_BINARY(LOGADDEXP, TENON_PARTIAL(uses_both, over(p, 1 + exp(subtract(p.y, p.x)))),
                 TENON_PARTIAL(uses_both, over(p, 1 + exp(subtract(p.x, p.y))))),
    TENON_UNARY(COPYSIGN, uses_x | uses_result, times(p, sign(p.x) * sign(p.result))),
    TENON_BINARY(NEXTAFTER, one, zero),
    TENON_BINARY(MAKE_COMPLEX, one, TENON_PARTIAL(uses_nothing, imag_part(p.gradient))),
    TENON_BINARY(NEGATIVE, minus_one, zero),
    TENON_UNARY(ABS, uses_x, multiply(p.gradient, sign(p.x))),
    TENON_UNARY(SIGN, uses_x | uses_result, of_sign(p)),
    TENON_UNARY(CONJ, uses_nothing, conj(p.gradient)),
    TENON_BINARY(REAL_PART, one, zero),
    TENON_UNARY(IMAG_PART, uses_nothing, make_complex(0, p.gradient)),
    TENON_UNARY(SQRT, uses_result, over(p, 2 * p.result)),
    TENON_UNARY(EXP, uses_result, times(p, p.result)),
    TENON_UNARY(EXPM1, uses_x, times(p, exp(p.x))),
    TENON_UNARY(LOG, uses_x, over(p, p.x)),
    TENON_UNARY(LOG1P, uses_x, over(p, add(1, p.x))),
    TENON_UNARY(LOG2, uses_x, over(p, multiply(p.x, std::numbers::ln2))),
    TENON_UNARY(LOG10, uses_x, over(p, multiply(p.x, std::numbers::ln10))),
    TENON_UNARY(SIN, uses_x, times(p, cos(p.x))),
    TENON_UNARY(COS, uses_x, times(p, -sin(p.x))),
    TENON_UNARY(TAN, uses_result, times(p, 1 + square(p.result))),
    TENON_UNARY(ASIN, uses_x, over(p, sqrt(one_minus_square(p.x)))),
    TENON_UNARY(ACOS, uses_x, over(p, -sqrt(one_minus_square(p.x)))),
    TENON_UNARY(ATAN, uses_x, over(p, 1 + square(p.x))),
    TENON_UNARY(SINH, uses_x, times(p, cosh(p.x))),
    TENON_UNARY(COSH, uses_x, times(p, sinh(p.x))),
    TENON_UNARY(TANH, uses_result, times(p, 1 - square(p.result))),
    TENON_UNARY(ASINH, uses_x, over(p, sqrt(1 + square(p.x)))),
    TENON_UNARY(ACOSH, uses_x, over(p, sqrt(add(p.x, 1)) * sqrt(subtract(p.x, 1)))),
    TENON_UNARY(ATANH, uses_x, over(p, one_minus_square(p.x))),
    TENON_BINARY(FLOOR, zero, zero),
    TENON_BINARY(CEIL, zero, zero),
    TENON_BINARY(TRUNC, zero, zero),
    TENON_BINARY(ROUND, zero, zero),
    TENON_UNARY(ERF, uses_x, bell(p)),
    TENON_UNARY(ERFC, uses_x, -bell(p)),
    TENON_UNARY(LGAMMA, uses_x, times(p, digamma(*p.x.tensor()))),
    TENON_UNARY(EXP2, uses_result, times(p, p.result* std::numbers::ln2)),
    TENON_UNARY(CBRT, uses_result, over(p, 3 * square(p.result))),
};

constexpr auto rows_by_op = [] {
  std::array<int, op_limit> rows{};
  std::ranges::fill(rows, -1);
  for (int k = 0; k < std::ssize(derivatives); ++k) {
    rows[derivatives[k].op] = k;
  }
  return rows;
}();

}  // namespace

const Derivative* derivative_of(tenon_op op) {
  return rows_by_op[op] < 0 ? nullptr : &derivatives[rows_by_op[op]];
}

constinit const Derivative derivative_of_square =
    TENON_UNARY(MULTIPLY, uses_x, times(p, add(p.x, p.x)));

constinit const Derivative derivative_of_lower_bound =
    TENON_BINARY(MAXIMUM, TENON_PARTIAL(uses_both, where(less_equal(p.y, p.x), p.gradient, 0)),
                 TENON_PARTIAL(uses_both, where(less(p.x, p.y), p.gradient, 0)));

constinit const Derivative derivative_of_upper_bound =
    TENON_BINARY(MINIMUM, TENON_PARTIAL(uses_both, where(less_equal(p.x, p.y), p.gradient, 0)),
                 TENON_PARTIAL(uses_both, where(less(p.y, p.x), p.gradient, 0)));

#undef TENON_UNARY
#undef TENON_BINARY
#undef TENON_PARTIAL

}  // namespace tenon::core
