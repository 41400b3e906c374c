#include "ops/sort.hpp"

#include <algorithm>
#include <tenon/arrange.hpp>

#include "autograd/record.hpp"
#include "ops/at_once.hpp"
#include "ops/checks.hpp"
#include "ops/kernels.hpp"
#include "ops/take.hpp"

namespace tenon {
namespace {

Tensor order(std::string_view op, const Tensor& x, std::int64_t axis, bool descending, bool indices,
             std::span<const std::int64_t> needed = {}) {
  const core::Request request = core::make_request(op, TENON_SLOT_SORT, {&x});
  const tenon_sort_params params{sizeof params,      core::checked_axis(op, axis, x.rank()),
                                 descending ? 1 : 0, indices ? 1 : 0,
                                 needed.data(),      std::ssize(needed)};
  if (!indices && core::is_recorded(request)) {
    const core::Composite parts(request);
    return core::gather(request, x, argsort(x, axis, descending), params.axis);
  }
  const core::View& input = core::data(x);
  const DType dtype = indices ? int64 : x.dtype();
  if (Tensor result = core::compute_at_once(
          request, {TENON_SLOT_SORT, x.dtype(), {&input}, &params}, x.shape(), dtype);
      result.defined()) {
    return result;
  }
  return core::compute(request, {TENON_SLOT_SORT, {&input, 1}, &params, x.shape(), dtype});
}

}  // namespace

Tensor core::sorted_at(std::string_view op, const Tensor& x, Shape places, std::int64_t axis,
                       bool indices) {
  std::ranges::sort(places);
  return order(op, x, axis, false, indices, {places.begin(), std::ranges::unique(places).begin()});
}

Tensor sort(const Tensor& x, std::int64_t axis, bool descending) {
  return order("sort", x, axis, descending, false);
}

Tensor argsort(const Tensor& x, std::int64_t axis, bool descending) {
  return order("argsort", x, axis, descending, true);
}

}  // namespace tenon
