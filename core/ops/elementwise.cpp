// The public elementwise functions: the op table's rows, and compositions of them.
#include <algorithm>
#include <tenon/creation.hpp>
#include <tenon/elementwise.hpp>

#include "ops/apply.hpp"
#include "ops/promotion.hpp"
#include "support/errors.hpp"

namespace tenon {
namespace core {
namespace {

using Operands = std::span<const Operand>;

const OpInfo& row(tenon_op op) { return *find_op(op); }

Tensor by_number(tenon_op op, Operands operands, const Tensor* out) {
  const OpInfo* info = find_op(op);
  if (info == nullptr) {
    fail<ValueError>("elementwise: there is no op number {}", op);
  }
  if (std::ssize(operands) != info->arity) {
    fail<ValueError>("{}: expected {} operands, got {}", info->name, info->arity, operands.size());
  }
  // Copies, since the caller may use its list again.
  const std::array copies{operands.front(), operands.back()};
  return apply(info->name, *info, std::span(copies).first(operands.size()), out);
}

template <tenon_op Op>
Tensor from_table(std::string_view name, Operands operands, const Tensor* out) {
  return apply(name, row(Op), operands, out);
}

template <tenon_op Op>
Tensor on_truth(std::string_view name, Operands operands, const Tensor* out) {
  return apply_as(request_for(name, operands, out), row(Op), operands, boolean, out);
}

template <tenon_op Op>
Tensor swapped(std::string_view name, Operands operands, const Tensor* out) {
  return apply(name, row(Op), passed_on(operands[1], operands[0]), out);
}

/// NumPy has no bool loop for these, and takes the next type.
DType as_number(Operands operands) { return std::max(common_dtype(operands), int8); }

Tensor unchanged(std::string_view name, Operands operands, const Tensor* out) {
  const Request request = request_for(name, operands, out);
  if (common_dtype(operands) == boolean) {
    fail<DTypeError>("{}: expected integer, float or complex operands, got bool", name);
  }
  Step step = conversion(request, operands[0], common_dtype(operands));
  return deliver(request, step, out);
}

Tensor squared(std::string_view name, Operands operands, const Tensor* out) {
  return apply_as(request_for(name, operands, out), row(TENON_OP_MULTIPLY),
                  passed_on(operands[0], operands[0]), as_number(operands), out);
}

Tensor inverted(std::string_view name, Operands operands, const Tensor* out) {
  const Request request = request_for(name, operands, out);
  const DType dtype = as_number(operands);
  if (is_inexact(dtype)) {
    return apply_as(request, row(TENON_OP_DIVIDE), passed_on(Operand(1), operands[0]), dtype, out);
  }
  // Truncated, as in NumPy: only 1 and -1 have a reciprocal that is not 0.
  const Composite parts(request);
  const Tensor x = astype(operands[0], dtype);
  return select(request, {equal(abs(x), 1), x, 0}, out);
}

/// Whether an integer bound lies beyond the dtype on the side where it clips nothing.
bool is_idle(const Operand& x, const std::optional<Operand>& bound, bool is_low) {
  if (!bound) {
    return true;
  }
  if (x.tensor() == nullptr || bound->tensor() != nullptr) {
    return false;
  }
  const DType dtype = x.tensor()->dtype();
  const Scalar& value = bound->scalar();
  return is_integer(dtype) && is_integer(value.dtype()) && !holds(dtype, value) &&
         (value.as<double>() < 0) == is_low;
}

Tensor clipped(const Operand& x, const std::optional<Operand>& low,
               const std::optional<Operand>& high, const Tensor* out) {
  const Request request =
      request_for("clip", std::array{x, low.value_or(x), high.value_or(x)}, out);
  const bool has_low = !is_idle(x, low, true);
  const bool has_high = !is_idle(x, high, false);
  // One type for both steps, so that a weak bound meets that of all three.
  const DType dtype = common_dtype(std::array{x, has_low ? *low : x, has_high ? *high : x});
  if (has_low && has_high) {
    Tensor raised = apply_as(request, row(TENON_OP_MAXIMUM), std::array{x, *low}, dtype, nullptr);
    return apply_as(request, row(TENON_OP_MINIMUM), std::array{Operand(std::move(raised)), *high},
                    dtype, out);
  }
  if (has_low || has_high) {
    return apply_as(request, row(has_low ? TENON_OP_MAXIMUM : TENON_OP_MINIMUM),
                    std::array{x, has_low ? *low : *high}, dtype, out);
  }
  Step step = conversion(request, x, dtype);
  return deliver(request, step, out);
}

}  // namespace
}  // namespace core

#define TENON_DEFINE_1(name, body)                                       \
  Tensor name(Operand x) { return core::body(#name, {&x, 1}, nullptr); } \
  void name(Operand x, const Tensor& out) { core::body(#name, {&x, 1}, &out); }
#define TENON_DEFINE_2(name, body)                                                                \
  Tensor name(Operand x, Operand y) { return core::body(#name, core::passed_on(x, y), nullptr); } \
  void name(Operand x, Operand y, const Tensor& out) {                                            \
    core::body(#name, core::passed_on(x, y), &out);                                               \
  }

#define TENON_DEFINE_ROW_1(name, number) TENON_DEFINE_1(name, from_table<number>)
#define TENON_DEFINE_ROW_2(name, number)                                                           \
  Tensor name(Operand x, Operand y) { return core::apply_binary(#name, core::row(number), x, y); } \
  void name(Operand x, Operand y, const Tensor& out) {                                             \
    core::from_table<number>(#name, core::passed_on(x, y), &out);                                  \
  }
#define TENON_DEFINE_ROW(constant, name, number, arity, ...) TENON_DEFINE_ROW_##arity(name, number)
TENON_ELEMENTWISE_OPS(TENON_DEFINE_ROW)

TENON_DEFINE_1(positive, unchanged)
TENON_DEFINE_1(square, squared)
TENON_DEFINE_1(reciprocal, inverted)
TENON_DEFINE_1(logical_not, on_truth<TENON_OP_BITWISE_INVERT>)
TENON_DEFINE_2(logical_and, on_truth<TENON_OP_BITWISE_AND>)
TENON_DEFINE_2(logical_or, on_truth<TENON_OP_BITWISE_OR>)
TENON_DEFINE_2(logical_xor, on_truth<TENON_OP_BITWISE_XOR>)
TENON_DEFINE_2(greater, swapped<TENON_OP_LESS>)
TENON_DEFINE_2(greater_equal, swapped<TENON_OP_LESS_EQUAL>)

Tensor where(Operand condition, Operand x, Operand y) {
  const std::array operands = core::passed_on(condition, x, y);
  return core::select(core::request_for("where", operands), operands, nullptr);
}

void where(Operand condition, Operand x, Operand y, const Tensor& out) {
  const std::array operands = core::passed_on(condition, x, y);
  core::select(core::request_for("where", operands, &out), operands, &out);
}

Tensor clip(Operand x, std::optional<Operand> low, std::optional<Operand> high) {
  return core::clipped(x, low, high, nullptr);
}

void clip(Operand x, std::optional<Operand> low, std::optional<Operand> high, const Tensor& out) {
  core::clipped(x, low, high, &out);
}

Tensor elementwise(tenon_op op, std::span<const Operand> operands) {
  return core::by_number(op, operands, nullptr);
}

void elementwise(tenon_op op, std::span<const Operand> operands, const Tensor& out) {
  core::by_number(op, operands, &out);
}

}  // namespace tenon
