#include "kernels.hpp"

#include <cmath>
#include <tenon/plugin/guard.hpp>
#include <tenon/plugin/program.hpp>
#include <tenon/plugin/view.hpp>
#include <vector>

namespace queued {
namespace {

using namespace tenon::plugin;

double compute(tenon_op op, double x, double y) {
  switch (op) {
    case TENON_OP_ADD:
      return x + y;
    case TENON_OP_SUBTRACT:
      return x - y;
    case TENON_OP_MULTIPLY:
      return x * y;
    case TENON_OP_DIVIDE:
      return x / y;
    case TENON_OP_NEGATIVE:
      return -x;
    case TENON_OP_ABS:
      return std::abs(x);
    case TENON_OP_SQRT:
      return std::sqrt(x);
    default:
      throw Failure(TENON_FAILED, "got an op that was not declared");
  }
}

/// The program's result for element `inner` of the reduced axes and element `outer` of the others.
double evaluate(const tenon_call& call, std::int64_t outer, std::int64_t inner, std::uint32_t axes,
                std::vector<double>& values) {
  walk_program(
      call,
      [&](const InputValue& input) {
        const std::int64_t offset =
            offset_of(*input.view, outer, ~axes) + offset_of(*input.view, inner, axes);
        values[input.number] = View<const double>(input.view).data()[offset];
      },
      [&](const ScalarValue& scalar) { values[scalar.number] = scalar.as<double>(); },
      [&](const ComputedValue& value) {
        values[value.number] =
            compute(value.op, values[value.operands.front()], values[value.operands.back()]);
      },
      [](const IndexValue&) { throw Failure(TENON_FAILED, "index was not declared"); });
  return values[call.params.map->results[0]];
}

/// The sum of `term(i)` over a range that is not empty, pairwise and never -0.
template <class Term>
double sum(std::int64_t begin, std::int64_t end, const Term& term) {
  const std::int64_t middle = begin + ((end - begin) / 2);
  return middle == begin ? 0.0 + term(begin) : sum(begin, middle, term) + sum(middle, end, term);
}

}  // namespace

void map(const tenon_call& call) {
  const tenon_map_params& params = *call.params.map;
  const bool reduces = params.reduction == TENON_REDUCE_SUM;
  const std::uint32_t axes = reduces ? params.axes : 0;
  const std::int64_t terms = extent({.rank = params.rank, .shape = params.shape}, axes);
  const View<double> output(call.outputs[0]);
  std::vector<double> values(params.instruction_count);
  for (std::int64_t outer = 0; outer < output.numel(); ++outer) {
    const auto term = [&](std::int64_t inner) {
      return evaluate(call, outer, inner, axes, values);
    };
    output[outer] = reduces ? sum(0, terms, term) : term(0);
  }
}

void matmul(const tenon_call& call) {
  const View<double> products(call.outputs[0]);
  for (std::int64_t which = 0; which < products.matrix_count(); ++which) {
    const Matrix<const double> a = View<const double>(call.inputs[0]).matrix(which);
    const Matrix<const double> b = View<const double>(call.inputs[1]).matrix(which);
    const Matrix<double> c = products.matrix(which);
    for (std::int64_t i = 0; i < c.rows; ++i) {
      for (std::int64_t j = 0; j < c.columns; ++j) {
        c(i, j) = sum(0, a.columns, [&](std::int64_t k) { return a(i, k) * b(k, j); });
      }
    }
  }
}

}  // namespace queued
