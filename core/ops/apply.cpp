#include "ops/apply.hpp"

#include <algorithm>
#include <tenon/creation.hpp>
#include <tenon/elementwise.hpp>
#include <tenon/reductions.hpp>

#include "autograd/record.hpp"
#include "fusion/direct.hpp"
#include "ops/checks.hpp"
#include "ops/promotion.hpp"
#include "support/errors.hpp"

namespace tenon::core {
namespace {

using Operands = std::span<const Operand>;

DType dtype_of_operand(const Operand& operand) {
  return operand.tensor() != nullptr ? operand.tensor()->dtype() : operand.scalar().dtype();
}

[[noreturn]] void refuse(const Request& request, const OpInfo& op, Operands operands) {
  std::string kinds;
  int bit = 1;
  for (const char* kind : {"bool", "integer", "float", "complex"}) {
    const int above = op.kinds & ~((2 * bit) - 1);
    if ((op.kinds & bit) != 0) {
      kinds += fmt::format("{}{}", kinds.empty() ? "" : (above == 0 ? " or " : ", "), kind);
    }
    bit *= 2;
  }
  std::string given(name(dtype_of_operand(operands.front())));
  if (operands.size() == 2) {
    given += fmt::format(" and {}", dtype_of_operand(operands.back()));
  }
  fail<DTypeError>("{}: expected {} operands, got {}", request.op(), kinds, given);
}

/// A result that is the same for every element.
Tensor constant(const Request& request, Operands operands, Scalar value, DType dtype,
                const Tensor* out) {
  Step step = conversion(request, value, dtype);
  for (const Operand& operand : operands) {
    if (operand.tensor() != nullptr) {
      broadcast_with(request.op(), step.shape, operand.tensor()->shape());
    }
  }
  return deliver(request, step, out);
}

/// The type that NumPy's first matching loop has.
DType widened(const OpInfo& op, Operands operands, DType common) {
  if (op.takes(int8)) {
    return int8;
  }
  // Each tensor is widened on its own: int8 and uint8 both fit float16, though int16 does not.
  DType dtype = op.takes(float16) ? boolean : float32;
  for (const Operand& operand : operands) {
    if (operand.tensor() != nullptr) {
      dtype = promote_types(dtype, float_holding(operand.tensor()->dtype()));
    }
  }
  const bool is_set_by_tensor = std::ranges::any_of(operands, [&](const Operand& operand) {
    return operand.tensor() != nullptr && kind_of(operand.tensor()->dtype()) == kind_of(common);
  });
  return is_set_by_tensor ? dtype : promote_types(dtype, float_holding(common));
}

/// For a common type that the op's kernels do not take.
Tensor apply_rule(const Request& request, const OpInfo& op, Operands operands, DType common,
                  const Tensor* out) {
  const bool is_above = kind_of(common) > op.kinds;
  if (is_above || op.rule == TypeRule::to_REFUSE) {
    refuse(request, op, operands);
  }
  switch (op.rule) {
    case TypeRule::to_KEEP: {
      Step step = conversion(request, operands.front(), common);
      return deliver(request, step, out);
    }
    case TypeRule::to_FALSE:
    case TypeRule::to_TRUE:
      return constant(request, operands, op.rule == TypeRule::to_TRUE, op.result_dtype(common),
                      out);
    case TypeRule::to_FLOAT64:
      return apply_as(request, op, operands, float64, out);
    default:
      return apply_as(request, op, operands, widened(op, operands, common), out);
  }
}

/// What a comparison gives when its left operand is known to be less than its right, or greater.
bool outcome(tenon_op op, bool left_is_less) {
  return op == TENON_OP_NOT_EQUAL || (op != TENON_OP_EQUAL && left_is_less);
}

/// No type holds both a signed integer and a uint64, and float64 would blur them.
Tensor compare_across_signs(const Request& request, const OpInfo& op, Operands operands,
                            const Tensor* out) {
  const Composite parts(request);
  const bool left_is_signed = is_signed(dtype_of_operand(operands.front()));
  const Tensor negative = less(left_is_signed ? operands.front() : operands.back(), 0);
  const Tensor otherwise = apply_as(request, op, operands, uint64, nullptr);
  return select(request, {negative, outcome(op.op, left_is_signed), otherwise}, out);
}

std::optional<Tensor> compare_integers(const Request& request, const OpInfo& op, Operands operands,
                                       DType common, const Tensor* out) {
  if (is_inexact(dtype_of_operand(operands[0])) || is_inexact(dtype_of_operand(operands[1]))) {
    return std::nullopt;
  }
  if (common == float64) {
    return compare_across_signs(request, op, operands, out);
  }
  for (const Operand& operand : operands) {
    if (operand.tensor() == nullptr && common != boolean && !holds(common, operand.scalar())) {
      const bool is_below = operand.scalar().as<double>() < 0;
      const bool left_is_less = is_below == (&operand == operands.data());
      return constant(request, operands, outcome(op.op, left_is_less), boolean, out);
    }
  }
  return std::nullopt;
}

void check_integer_exponent(const Request& request, const Operand& exponent) {
  bool is_negative = false;
  if (exponent.tensor() == nullptr) {
    is_negative = exponent.scalar().as<double>() < 0;
  } else if (is_signed(exponent.tensor()->dtype()) && exponent.tensor()->numel() != 0) {
    const Composite parts(request);
    is_negative = min(*exponent.tensor()).item<std::int64_t>() < 0;
  }
  if (is_negative) {
    fail<ValueError>("{}: an integer has no negative integer power; convert the base to a float",
                     request.op());
  }
}

}  // namespace

Tensor apply_as(const Request& request, const OpInfo& op, Operands operands, DType dtype,
                const Tensor* out) {
  Step step(op.op, op.result_dtype(dtype));
  for (const Operand& operand : operands) {
    add_term(request, step, operand, dtype);
  }
  return deliver(request, step, out);
}

Tensor select(const Request& request, const std::array<Operand, 3>& operands, const Tensor* out) {
  Step step(TENON_OP_WHERE, common_dtype(std::span(operands).subspan(1)));
  add_term(request, step, operands[0], boolean);
  add_term(request, step, operands[1], step.dtype);
  add_term(request, step, operands[2], step.dtype);
  return deliver(request, step, out);
}

Tensor apply(std::string_view name, const OpInfo& op, Operands operands, const Tensor* out) {
  const Request request = request_for(name, operands, out);
  const DType common = common_dtype(operands);
  if (!op.takes(common)) {
    return apply_rule(request, op, operands, common, out);
  }
  if (op.rule == TypeRule::to_COMPARE) {
    if (std::optional<Tensor> result = compare_integers(request, op, operands, common, out)) {
      return *result;
    }
  } else if (op.op == TENON_OP_POW) {
    // Squaring is common, and a product is both quicker and correctly rounded.
    const Operand& exponent = operands.back();
    if (exponent.tensor() == nullptr && exponent.scalar().as<std::complex<double>>() == 2.0) {
      const std::array twice = passed_on(operands.front(), operands.front());
      return apply_as(request, *find_op(TENON_OP_MULTIPLY), twice, common, out);
    }
    if (is_integer(common)) {
      check_integer_exponent(request, exponent);
    }
  }
  return apply_as(request, op, operands, common, out);
}

Tensor apply_binary(std::string_view name, const OpInfo& op, const Operand& x, const Operand& y) {
  if (x.tensor() != nullptr && y.tensor() != nullptr && op.op != TENON_OP_POW) {
    const TensorData& left = data(*x.tensor());
    const TensorData& right = data(*y.tensor());
    if (left.elements < fewest_deferred && left.dtype == right.dtype && op.takes(left.dtype)) {
      const Request request = make_request(name, TENON_SLOT_MAP, {x.tensor(), y.tensor()});
      Tensor result = is_recorded(request) ? Tensor() : map_alike(request, op, left, right);
      if (result.defined()) {
        return result;
      }
    }
  }
  return apply(name, op, passed_on(x, y), nullptr);
}

}  // namespace tenon::core
