// Reading and writing by index, on gather and scatter.
#include "ops/take.hpp"

#include <tenon/arrange.hpp>
#include <tenon/creation.hpp>
#include <tenon/views.hpp>

#include "autograd/record.hpp"
#include "ops/at_once.hpp"
#include "ops/checks.hpp"
#include "ops/index/positions.hpp"
#include "ops/kernels.hpp"
#include "support/errors.hpp"

namespace tenon {
namespace core {
namespace {

/// The kernel's positions: the indices as one axis, in the place of x's, and repeated along x's
/// others.
Tensor spread_positions(const Request& request, const Tensor& x, const Tensor& indices, int axis) {
  Tensor line = positions_within(request.op(), indices, x.shape()[axis]);
  if (line.rank() != 1) {
    line = reshape(line, {line.numel()});
  }
  if (x.rank() == 1) {
    return line;
  }
  const View& given = data(line);
  View spread{given.storage, int64, x.shape(), Shape::filled(x.rank(), 0), given.offset};
  spread.shape[axis] = given.shape[0];
  spread.strides[axis] = given.strides[0];
  checked_bytes(request.op(), spread.shape, x.dtype());
  return view_of(line, std::move(spread));
}

/// What `take` gives and `put` is given: x's shape, with the indices' in the place of `axis`.
Shape selected_shape(const Request& request, const Tensor& x, const Tensor& indices, int axis) {
  Shape shape = joined(joined(part_of(x.shape(), 0, axis), indices.shape()),
                       part_of(x.shape(), axis + 1, x.rank()));
  checked_bytes(request.op(), shape, x.dtype());
  return shape;
}

/// Whether a few indices into a vector need no preparing, which would take longer than the kernel.
bool are_ready(const TensorData& x, const Tensor& indices) {
  return x.rank() == 1 && data(indices).rank() == 1 && data(indices).elements <= 2048 &&
         are_plain_positions(indices, x.elements - 1);
}

/// x, or a copy of it if writing to `target` could change it.
View apart_from(const Tensor& target, const Tensor& x) {
  return data(may_overlap(data(x), data(target)) ? copy(x) : x);
}

}  // namespace

Tensor take_along(const Request& request, const Tensor& x, const Tensor& indices, int axis) {
  if (are_ready(data(x), indices)) {
    return gather(request, x, indices, 0);
  }
  if (indices.rank() == 1) {
    return gather(request, x, spread_positions(request, x, indices, axis), axis);
  }
  const Shape shape = selected_shape(request, x, indices, axis);
  return reshape(gather(request, x, spread_positions(request, x, indices, axis), axis), shape);
}

void put_along(const Request& request, const Tensor& x, const Tensor& indices,
               const Operand& values, int axis, bool accumulate) {
  if (const Tensor* given = values.tensor();
      given != nullptr && data(*given).dtype == data(x).dtype &&
      data(*given).shape == data(indices).shape && are_ready(data(x), indices)) {
    scatter(request, x, indices, *given, 0, accumulate);
    return;
  }
  const Tensor positions = spread_positions(request, x, indices, axis);
  const Shape shape =
      indices.rank() == 1 ? positions.shape() : selected_shape(request, x, indices, axis);
  if (values.tensor() != nullptr) {
    check_broadcasts(request.op(), values.tensor()->shape(), shape);
    check_keeps_imaginary(request.op(), values.tensor()->dtype(), x.dtype());
  }
  Tensor spread = values.tensor() != nullptr ? asarray(*values.tensor(), x.dtype())
                                             : array(values.scalar(), x.dtype());
  if (spread.shape() != shape) {
    spread = broadcast_to(spread, shape);
  }
  if (indices.rank() != 1) {
    spread = reshape(spread, positions.shape());
  }
  scatter(request, x, positions, spread, axis, accumulate);
}

Tensor gather(const Request& request, const Tensor& source, const Tensor& positions, int axis) {
  const tenon_axis_params params{sizeof params, axis, TENON_REDUCE_NONE};
  if (Tensor result = compute_at_once(
          request, {TENON_SLOT_GATHER, source.dtype(), {&data(source), &data(positions)}, &params},
          positions.shape(), source.dtype());
      result.defined()) {
    return result;
  }
  const Recording recording(request);
  const std::array<View, 2> inputs{data(source), data(positions)};
  Tensor result =
      compute(request, {TENON_SLOT_GATHER, inputs, &params, positions.shape(), source.dtype()});
  if (recording) {
    record_gather(request, result, source, positions, axis);
  }
  return result;
}

void scatter(const Request& request, const Tensor& target, const Tensor& positions,
             const Tensor& values, int axis, bool accumulate) {
  if (is_write_recorded(data(target)) || (data(values).is_tracked() && is_grad_enabled())) {
    recorded_scatter(request, target, positions, values, axis, accumulate);
    return;
  }
  if (positions.numel() == 0) {
    return;
  }
  const Recording nothing_to_record(request);
  const tenon_axis_params params{sizeof params, axis,
                                 accumulate ? TENON_REDUCE_SUM : TENON_REDUCE_NONE};
  const View& output = data(target);
  const bool is_apart = !may_overlap(data(values), output) && !may_overlap(data(positions), output);
  if (is_apart &&
      scatter_at_once(
          request, {TENON_SLOT_SCATTER, output.dtype, {&data(values), &data(positions)}, &params},
          output)) {
    return;
  }
  const std::array inputs{apart_from(target, values), apart_from(target, positions)};
  run_kernel(request, {TENON_SLOT_SCATTER, inputs, {&output, 1}, &params, true});
}

}  // namespace core

using core::Composite;
using core::data;
using core::make_request;
using core::Request;

Tensor take(const Tensor& x, const Tensor& indices, std::optional<std::int64_t> axis) {
  const Request request = make_request("take", TENON_SLOT_GATHER, {&x, &indices});
  const Composite parts(request);
  if (!axis && x.rank() != 1) {
    return core::take_along(request, core::as_vector(x), indices, 0);
  }
  return core::take_along(request, x, indices,
                          core::checked_axis("take", axis.value_or(0), x.rank()));
}

void put(const Tensor& x, const Tensor& indices, Operand values, std::optional<std::int64_t> axis,
         bool accumulate) {
  const Request request = make_request("put", TENON_SLOT_SCATTER, {&x, &indices, values.tensor()});
  const Composite parts(request);
  core::check_writable("put", x);
  const Tensor target = axis ? x : core::as_vector(x);
  core::put_along(request, target, indices, values,
                  core::checked_axis("put", axis.value_or(0), target.rank()), accumulate);
  if (data(target).storage != data(x).storage) {
    x.assign(reshape(target, x.shape()));
  }
}

Tensor take_along_axis(const Tensor& x, const Tensor& indices, std::int64_t axis) {
  const Request request = make_request("take_along_axis", TENON_SLOT_GATHER, {&x, &indices});
  const Composite parts(request);
  const int along = core::checked_axis(request.op(), axis, x.rank());
  if (indices.rank() != x.rank()) {
    core::fail<ShapeError>("take_along_axis: expected indices of the tensor's rank, got {} and {}",
                           x.shape(), indices.shape());
  }
  Shape shape = x.shape();
  shape[along] = indices.shape()[along];
  core::broadcast_with(request.op(), shape, indices.shape());
  Shape source_shape = shape;
  source_shape[along] = x.shape()[along];
  const Tensor positions = core::positions_within(request.op(), indices, x.shape()[along]);
  const auto spread = [](const Tensor& given, const Shape& wanted) {
    return given.shape() == wanted ? given : broadcast_to(given, wanted);
  };
  return core::gather(request, spread(x, source_shape), spread(positions, shape), along);
}

}  // namespace tenon
