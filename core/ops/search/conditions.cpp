// Counting and choosing by conditions.
#include <tenon/arrange.hpp>
#include <tenon/creation.hpp>
#include <tenon/elementwise.hpp>
#include <tenon/reductions.hpp>
#include <tenon/searching.hpp>

#include "ops/index/at_hand.hpp"
#include "ops/on_host.hpp"
#include "ops/promotion.hpp"
#include "routing/request.hpp"
#include "support/errors.hpp"

namespace tenon {

using core::Composite;
using core::make_request;
using core::Request;

Tensor count_nonzero(const Tensor& x, const Axes& axes, bool keepdims) {
  const Request request = make_request("count_nonzero", TENON_SLOT_REDUCE, {&x});
  const Composite parts(request);
  const Tensor mask = asarray(x, boolean);
  if (!axes.list() && !keepdims && core::may_work_on_host(request, x.numel(), 16384)) {
    if (const std::span<const bool> seen = core::at_hand<bool>(mask); !seen.empty()) {
      return core::filled_on_host<std::int64_t>(
          request, {}, int64, [&](auto total) { total[0] = core::count_true(seen); });
    }
  }
  // Narrower sums are twice as quick, which pays for widening the result once there is enough work.
  constexpr std::int64_t many = 16384;
  const bool is_narrow = !axes.list() && x.numel() >= many && x.numel() <= INT32_MAX;
  return asarray(sum(mask, axes, keepdims, is_narrow ? int32 : int64), int64);
}

Tensor compress(const Tensor& condition, const Tensor& x, std::optional<std::int64_t> axis) {
  const Request request = make_request("compress", TENON_SLOT_GATHER, {&x, &condition});
  const Composite parts(request);
  if (condition.rank() != 1) {
    core::fail<ShapeError>("compress: expected a vector of conditions, got shape {}",
                           condition.shape());
  }
  return take(x, flatnonzero(condition), axis);
}

Tensor select(const std::vector<Tensor>& conditions, const std::vector<Operand>& choices,
              Operand otherwise) {
  if (conditions.empty() || conditions.size() != choices.size()) {
    core::fail<ValueError>(
        "select: expected one or more conditions with a choice each, got {} and {}",
        conditions.size(), choices.size());
  }
  const Request request = make_request("select", TENON_SLOT_MAP, conditions);
  const Composite parts(request);
  std::vector<Operand> all = choices;
  all.push_back(otherwise);
  const DType dtype = core::common_dtype(all);
  Tensor result = astype(otherwise, dtype);
  for (std::size_t k = conditions.size(); k-- > 0;) {
    if (conditions[k].dtype() != boolean) {
      core::fail<DTypeError>("select: expected bool conditions, got {}", conditions[k].dtype());
    }
    result = where(conditions[k], choices[k], std::move(result));
  }
  return result;
}

bool array_equal(const Tensor& x, const Tensor& y, bool equal_nan) {
  const Request request = make_request("array_equal", TENON_SLOT_REDUCE, {&x, &y});
  const Composite parts(request);
  return x.shape() == y.shape() &&
         all(equal_nan ? (x == y) | (isnan(x) & isnan(y)) : x == y).item<bool>();
}

}  // namespace tenon
