#include "map/prelude.hpp"

#include <cstring>
#include <limits>

namespace tenon::cpu::map {
namespace {

/// A prelude, and the value that it starts from.
struct Match {
  Prelude prelude;
  int source;
};

template <class T>
double scalar_as(const tenon_scalar& scalar) {
  T value;
  std::memcpy(&value, scalar.bytes, sizeof value);
  return value;
}

/// Whether the last three instructions are `where(isnan(x), the infinity that cannot win, x)`.
bool skips_nan(const tenon_map_params& params) {
  const int last = params.instruction_count - 1;
  const tenon_instruction& choice = params.instructions[last];
  if (choice.op != TENON_OP_WHERE || choice.args[2] != last - 3 || choice.args[1] < last - 2) {
    return false;
  }
  const tenon_instruction& test = params.instructions[choice.args[0]];
  const tenon_instruction& filler = params.instructions[choice.args[1]];
  if (test.op != TENON_OP_ISNAN || test.args[0] != last - 3 || filler.op != TENON_OP_SCALAR) {
    return false;
  }
  const tenon_scalar& scalar = params.scalars[filler.args[0]];
  const double value =
      choice.dtype == TENON_FLOAT32 ? scalar_as<float>(scalar) : scalar_as<double>(scalar);
  constexpr double infinity = std::numeric_limits<double>::infinity();
  return value == (params.reduction == TENON_REDUCE_MIN ? infinity : -infinity);
}

Match match(const tenon_map_params& params, bool by_rows) {
  const int last = params.instruction_count - 1;
  const tenon_instruction& end = params.instructions[last];
  if (params.reduction == TENON_REDUCE_SUM && end.args[0] == last - 1) {
    if (end.op == TENON_OP_MULTIPLY && end.args[1] == last - 1) {
      return {Prelude::square, last - 1};
    }
    if (end.op == TENON_OP_CAST && params.instructions[last - 1].dtype == TENON_BOOL && by_rows) {
      return {Prelude::count, last - 1};
    }
  }
  const bool is_extreme =
      params.reduction == TENON_REDUCE_MIN || params.reduction == TENON_REDUCE_MAX;
  const bool is_real = end.dtype == TENON_FLOAT32 || end.dtype == TENON_FLOAT64;
  if (is_extreme && is_real && skips_nan(params)) {
    return {Prelude::skip_nan, last - 3};
  }
  return {Prelude::none, last};
}

}  // namespace

Remainder::Remainder(Kernels& kernels, const tenon_call& call, bool by_rows)
    : result_(call.params.map->results[0]), params_(*call.params.map), call_(call) {
  const auto [prelude, source] = match(params_, by_rows);
  const auto dtype = static_cast<DType>(params_.instructions[result_].dtype);
  if (prelude != Prelude::none &&
      kernels.reduction(params_.reduction, dtype, prelude).reduce_rows != nullptr) {
    prelude_ = prelude;
    result_ = static_cast<std::uint16_t>(source);
    params_.instruction_count = source + 1;
    params_.results = &result_;
    call_.params.map = &params_;
  }
}

}  // namespace tenon::cpu::map
