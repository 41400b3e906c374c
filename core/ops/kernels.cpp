#include "ops/kernels.hpp"

#include <algorithm>

#include "autograd/record.hpp"
#include "ops/checks.hpp"
#include "support/errors.hpp"

namespace tenon::core {

Tensor compute(const Request& request, const KernelCall& call,
               std::initializer_list<tenon_slot> lowered_onto) {
  View output = request.new_view(call.shape, call.dtype);
  if (!run_kernel(request, {call.slot, call.inputs, {&output, 1}, call.params}, lowered_onto)) {
    return {};
  }
  return request.result(std::move(output));
}

void check_result_fits(const Request& request, const Shape& shape, DType dtype, const Tensor& out) {
  check_output(request.op(), out, dtype);
  if (out.shape() != shape) {
    fail<ShapeError>("{}: expected an output of shape {}, got {}", request.op(), shape,
                     out.shape());
  }
}

void compute_into(const Request& request, const KernelCall& call, const Tensor& out,
                  bool allows_alias) {
  check_result_fits(request, call.shape, call.dtype, out);
  const View& output = data(out);
  const bool is_clear = std::ranges::all_of(call.inputs, [&](const View& input) {
    return (allows_alias && same_elements(input, output)) || !may_overlap(input, output);
  });
  if (is_clear && output.is_dense() && output.dtype == call.dtype && !is_recorded(request) &&
      !is_write_recorded(data(out))) {
    run_kernel(request, {call.slot, call.inputs, {&output, 1}, call.params, true});
    return;
  }
  const Tensor result = compute(request, call);
  const Composite parts(request);
  out.assign(result);
}

}  // namespace tenon::core
