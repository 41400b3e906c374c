// cholesky, solve, inv and det.
#include <algorithm>
#include <tenon/creation.hpp>
#include <tenon/linalg.hpp>
#include <tenon/views.hpp>

#include "autograd/record.hpp"
#include "ops/checks.hpp"
#include "ops/decompose/batch.hpp"
#include "ops/kernels.hpp"
#include "ops/promotion.hpp"
#include "support/errors.hpp"

namespace tenon {
namespace core {
namespace {

/// Runs a kernel whose outputs are a result, shaped as its last input, and `info`.
Tensor factor(const Request& request, tenon_slot slot, std::span<const View> inputs,
              std::initializer_list<tenon_slot> lowered_onto = {}) {
  const View& last = inputs.back();
  const Shape batch = part_of(last.shape, 0, last.rank() - 2);
  std::array outputs{request.new_view(last.shape, last.dtype), request.new_view(batch, int32)};
  if (!run_kernel(request, {slot, inputs, outputs}, lowered_onto)) {
    return {};
  }
  if (last.numel() != 0) {
    const auto info = request.result(outputs[1]).to_vec<std::int32_t>();
    const auto bad = std::ranges::find_if(info, [](std::int32_t code) { return code != 0; });
    if (bad != info.end()) {
      const std::string fault =
          slot == TENON_SLOT_CHOLESKY
              ? fmt::format("is not positive definite: its leading minor of order {} is not", *bad)
              : fmt::format("is singular: pivot {} is zero", *bad);
      fail<LinAlgError>("{}: {} {}", request.op(), which_matrix(batch, bad - info.begin()), fault);
    }
  }
  return request.result(std::move(outputs[0]));
}

/// `input` is in the working dtype.
Tensor lower_factor(const Request& request, const Tensor& input) {
  const Recording recording(request);
  const View& matrices = data(input);
  Tensor lower = factor(request, TENON_SLOT_CHOLESKY, {&matrices, 1});
  if (recording) {
    record_cholesky(request, lower, input);
  }
  return lower;
}

Tensor solution(const Request& request, const Tensor& a, const Tensor& columns, const Shape& batch,
                DType dtype) {
  const Recording recording(request);
  const auto prepared = [&](const Tensor& x) -> View {
    return data(broadcast_to(asarray(x, dtype), joined(batch, {a.size(-1), x.size(-1)})));
  };
  Tensor x = factor(request, TENON_SLOT_SOLVE, std::array{prepared(a), prepared(columns)});
  if (recording) {
    record_solve(request, x, a, columns);
  }
  return x;
}

}  // namespace
}  // namespace core

using core::Composite;
using core::data;
using core::make_request;
using core::Request;
using core::View;

Tensor cholesky(const Tensor& a, bool upper) {
  const Request request = make_request("cholesky", TENON_SLOT_CHOLESKY, {&a});
  core::batch_of_square(request.op(), a);
  const Composite parts(request);
  // The lower factor of a's transpose is conj(L), and the transpose of that is U.
  const Tensor input = asarray(upper ? swapaxes(a, -1, -2) : a, core::working_dtype(a.dtype()));
  const Tensor lower = asarray(core::lower_factor(request, input), core::result_dtype(a.dtype()));
  return upper ? swapaxes(lower, -1, -2) : lower;
}

Tensor solve(const Tensor& a, const Tensor& b) {
  const Request request = make_request("solve", TENON_SLOT_SOLVE, {&a, &b});
  Shape batch = core::batch_of_square(request.op(), a);
  const std::int64_t order = a.size(-1);
  if (b.rank() == 0 || b.size(b.rank() == 1 ? 0 : -2) != order) {
    core::fail<ShapeError>("{}: expected a right-hand side with {} rows, got {} and {}",
                           request.op(), order, a.shape(), b.shape());
  }
  const Composite parts(request);
  const Tensor columns = b.rank() == 1 ? expand_dims(b, 1) : b;
  core::broadcast_with(request.op(), batch, core::part_of(columns.shape(), 0, columns.rank() - 2));
  const DType dtype = promote_types(core::result_dtype(a.dtype()), core::result_dtype(b.dtype()));
  const Tensor x =
      asarray(core::solution(request, a, columns, batch, core::working_dtype(dtype)), dtype);
  return b.rank() == 1 ? squeeze(x, -1) : x;
}

Tensor inv(const Tensor& a) {
  const Request request = make_request("inv", TENON_SLOT_INV, {&a});
  core::batch_of_square(request.op(), a);
  const Composite parts(request);
  const core::Recording recording(request);
  const Tensor input = asarray(a, core::working_dtype(a.dtype()));
  const View& matrices = data(input);
  Tensor inverse = core::factor(request, TENON_SLOT_INV, {&matrices, 1}, {TENON_SLOT_SOLVE});
  if (!inverse.defined()) {
    // Made on the host, so that a backend with only `solve` needs nothing else.
    const std::int64_t order = a.size(-1);
    const Tensor identity = empty({order, order}, input.dtype());
    visit(identity.dtype(), [&]<class T>() {
      const HostAccess access = identity.access();
      T* elements = access.data<T>();
      for (std::int64_t i = 0; i < order * order; ++i) {
        elements[i] = convert<T>(i % (order + 1) == 0);
      }
    });
    inverse = solve(input, identity);
  }
  inverse = asarray(inverse, core::result_dtype(a.dtype()));
  if (recording) {
    core::record_inv(request, inverse, a);
  }
  return inverse;
}

Tensor det(const Tensor& a) {
  const Request request = make_request("det", TENON_SLOT_DET, {&a});
  const Shape batch = core::batch_of_square(request.op(), a);
  const Composite parts(request);
  const DType dtype = core::result_dtype(a.dtype());
  const core::Recording recording(request);
  const Tensor input = asarray(a, core::working_dtype(dtype));
  const View& matrices = data(input);
  const core::KernelCall call{TENON_SLOT_DET, {&matrices, 1}, nullptr, batch, input.dtype()};
  Tensor result =
      a.numel() == 0 ? ones(batch, dtype) : asarray(core::compute(request, call), dtype);
  if (recording) {
    core::record_det(request, result, a);
  }
  return result;
}

}  // namespace tenon
