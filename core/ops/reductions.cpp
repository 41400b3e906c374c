#include <algorithm>
#include <array>
#include <tenon/creation.hpp>
#include <tenon/elementwise.hpp>
#include <tenon/reductions.hpp>
#include <tenon/views.hpp>

#include "autograd/record.hpp"
#include "ops/at_once.hpp"
#include "ops/checks.hpp"
#include "ops/kernels.hpp"
#include "ops/promotion.hpp"
#include "ops/squares.hpp"
#include "ops/steps.hpp"
#include "support/errors.hpp"

namespace tenon {
namespace core {
namespace {

/// x itself if it has that dtype, and otherwise converted as part of `request`.
Tensor cast_within(const Request& request, const Tensor& x, DType dtype) {
  if (x.dtype() == dtype) {
    return x;
  }
  const Composite parts(request);
  return astype(x, dtype);
}

/// The geometry of one reduction.
struct Plan {
  Plan(std::string_view op, const Tensor& x, const Axes& given, bool keepdims)
      : axes(axis_set(checked_axes(op, given, x.rank()))), kept(x.shape()) {
    for (std::size_t axis = 0; axis < kept.size(); ++axis) {
      if (contains(axes, axis)) {
        count *= std::exchange(kept[axis], 1);
      }
      if (keepdims || !contains(axes, axis)) {
        shape.push_back(kept[axis]);
      }
    }
  }

  /// The kernel's output as the user gets it.
  [[nodiscard]] Tensor result(const Request& request, View output) const {
    output.shape = shape;
    output.strides = dense_strides(shape);
    return request.result(std::move(output));
  }

  std::uint32_t axes;
  Shape kept;              ///< With length 1 on the reduced axes.
  Shape shape;             ///< The result's.
  std::int64_t count = 1;  ///< Elements behind each result.
};

/// Reduces x, after one `last` instruction on it unless that is an INPUT. Holds nothing if the call
/// has to go the general way.
Tensor reduce_at_once(const Request& request, const Plan& plan, tenon_reduction kind,
                      const Tensor& x, tenon_op last, DType dtype) {
  const Device* device = request.plain_device();
  const DType result_dtype = kind >= TENON_REDUCE_ARGMIN ? int64 : dtype;
  if (device == nullptr || x.numel() == 0 || is_offered(request, TENON_SLOT_REDUCE) ||
      (request.named == nullptr && x.numel() >= request.host->preferences().maps_stay_below)) {
    return {};
  }
  const Declaration& declared = device->declared();
  if (!declared.reductions[kind] || !declared.maps(TENON_OP_INPUT, x.dtype()) ||
      !declared.maps(last, x.dtype()) || !declared.takes(TENON_SLOT_MAP, dtype) ||
      !declared.takes(TENON_SLOT_MAP, result_dtype)) {
    return {};
  }
  const std::array<tenon_instruction, 2> code{
      {{TENON_OP_INPUT, static_cast<std::uint16_t>(x.dtype()), {}},
       {last, static_cast<std::uint16_t>(dtype), {}}}};
  const std::uint16_t result = last == TENON_OP_INPUT ? 0 : 1;
  const tenon_map_params params{.struct_size = sizeof params,
                                .rank = x.rank(),
                                .shape = x.shape().data(),
                                .instructions = code.data(),
                                .results = &result,
                                .instruction_count = result + 1,
                                .reduction = kind,
                                .axes = plan.axes};
  const Tensor output = compute_at_once(request, {TENON_SLOT_MAP, x.dtype(), {&data(x)}, &params},
                                        plan.kept, result_dtype);
  return output.defined() ? plan.result(request, data(output)) : output;
}

/// Reduces x as `dtype`. Over no elements the result is `identity`, or an error if there is none.
Tensor reduce(std::string_view op, tenon_reduction kind, const Tensor& x, DType dtype,
              const Axes& axes, bool keepdims, std::optional<int> identity) {
  const Request request = make_request(op, TENON_SLOT_REDUCE, {&x});
  const Plan plan(request.op(), x, axes, keepdims);
  if (plan.count == 0 && !identity) {
    fail<ShapeError>("{}: expected elements along the reduced axes, got shape {}", request.op(),
                     x.shape());
  }
  const DType result_dtype = kind >= TENON_REDUCE_ARGMIN ? int64 : dtype;
  Tensor result = reduce_at_once(request, plan, kind, x,
                                 dtype == x.dtype() ? TENON_OP_INPUT : TENON_OP_CAST, dtype);
  if (result.defined()) {
    return result;
  }
  const Recording recording(request);
  if (x.numel() == 0) {
    result = filled(request, plan.shape, identity.value_or(0), result_dtype);
  } else {
    View output = request.new_view(plan.kept, result_dtype);
    // A `reduce` kernel needs the cast as a step of its own; a program takes it along.
    const Tensor input =
        is_offered(request, TENON_SLOT_REDUCE) ? cast_within(request, x, dtype) : x;
    map_reduce(request, conversion(request, input, dtype), {kind, plan.axes}, output);
    result = plan.result(request, std::move(output));
  }
  if (recording && is_inexact(result_dtype)) {
    record_reduction(request, result, x, kind, plan.axes);
  }
  return result;
}

DType total_dtype(DType dtype) {
  if (is_inexact(dtype)) {
    return dtype;
  }
  return is_unsigned(dtype) ? uint64 : int64;
}

Tensor total(std::string_view op, bool is_sum, const Tensor& x, const Axes& axes, bool keepdims,
             std::optional<DType> given) {
  const DType dtype = given.value_or(total_dtype(x.dtype()));
  const tenon_reduction arithmetic = is_sum ? TENON_REDUCE_SUM : TENON_REDUCE_PROD;
  const tenon_reduction logical = is_sum ? TENON_REDUCE_MAX : TENON_REDUCE_MIN;
  return reduce(op, dtype == boolean ? logical : arithmetic, x, dtype, axes, keepdims,
                is_sum ? 0 : 1);
}

Tensor scan(std::string_view op, tenon_reduction kind, const Tensor& x,
            std::optional<std::int64_t> axis, std::optional<DType> given) {
  const Request request = make_request(op, TENON_SLOT_SCAN, {&x});
  const Composite parts(request);
  const DType dtype = given.value_or(total_dtype(x.dtype()));
  const Tensor line = axis && x.rank() != 0 ? x : reshape(x, {-1});
  const tenon_axis_params params{sizeof params, checked_axis(op, axis.value_or(0), line.rank()),
                                 kind};
  const Tensor input = asarray(asarray(line, dtype), dtype == boolean ? int64 : dtype);
  const View& source = data(input);
  const Recording recording(request);
  Tensor result = asarray(
      compute(request, {TENON_SLOT_SCAN, {&source, 1}, &params, source.shape, source.dtype}),
      dtype);
  if (recording && is_inexact(dtype)) {
    record_scan(request, result, input, kind, params.axis);
  }
  return result;
}

DType mean_dtype(DType dtype) { return is_inexact(dtype) ? dtype : float64; }

Tensor average(const Request& request, const Plan& plan, const Tensor& x, const Axes& axes,
               bool keepdims) {
  const DType dtype = mean_dtype(x.dtype());
  const Composite parts(request);
  if (x.numel() != 0 && is_offered(request, TENON_SLOT_MEAN)) {
    const Tensor input = asarray(x, dtype);
    const tenon_reduce_params params{sizeof params, TENON_REDUCE_SUM, plan.axes};
    const View& source = data(input);
    View output = request.new_view(plan.kept, dtype);
    if (run_kernel(request, {TENON_SLOT_MEAN, {&source, 1}, {&output, 1}, &params},
                   {TENON_SLOT_REDUCE, TENON_SLOT_MAP})) {
      return plan.result(request, std::move(output));
    }
  }
  const Tensor total = sum(x, axes, keepdims, working_dtype(dtype));
  return asarray(total / static_cast<double>(plan.count), dtype);
}

/// In the working type, so that `std` rounds only once.
Tensor variance(const Request& request, const Tensor& x, const Axes& axes, bool keepdims,
                double correction) {
  const Plan plan(request.op(), x, axes, keepdims);
  const Tensor wide = asarray(x, working_dtype(x.dtype()));
  const Tensor deviation = wide - mean(wide, axes, true);
  return sum_of_squares(deviation, axes, keepdims) /
         std::max(static_cast<double>(plan.count) - correction, 0.0);
}

}  // namespace

Tensor sum_of_squares(const Tensor& x, const Axes& axes, bool keepdims) {
  if (is_complex(x.dtype())) {
    return sum(square(real_part(x)) + square(imag_part(x)), axes, keepdims);
  }
  const Request request = make_request("sum", TENON_SLOT_REDUCE, {&x});
  if (is_float(x.dtype()) && request.host->config().fusion) {
    const Plan plan(request.op(), x, axes, keepdims);
    Tensor result =
        reduce_at_once(request, plan, TENON_REDUCE_SUM, x, TENON_OP_MULTIPLY, x.dtype());
    if (result.defined()) {
      return result;
    }
  }
  return sum(square(x), axes, keepdims);
}

}  // namespace core

using core::Composite;
using core::make_request;
using core::Request;

Tensor sum(const Tensor& x, const Axes& axes, bool keepdims, std::optional<DType> dtype) {
  return core::total("sum", true, x, axes, keepdims, dtype);
}

Tensor prod(const Tensor& x, const Axes& axes, bool keepdims, std::optional<DType> dtype) {
  return core::total("prod", false, x, axes, keepdims, dtype);
}

Tensor any(const Tensor& x, const Axes& axes, bool keepdims) {
  return core::total("any", true, x, axes, keepdims, boolean);
}

Tensor all(const Tensor& x, const Axes& axes, bool keepdims) {
  return core::total("all", false, x, axes, keepdims, boolean);
}

Tensor min(const Tensor& x, const Axes& axes, bool keepdims) {
  return core::reduce("min", TENON_REDUCE_MIN, x, x.dtype(), axes, keepdims, {});
}

Tensor max(const Tensor& x, const Axes& axes, bool keepdims) {
  return core::reduce("max", TENON_REDUCE_MAX, x, x.dtype(), axes, keepdims, {});
}

Tensor argmin(const Tensor& x, const Axes& axes, bool keepdims) {
  return core::reduce("argmin", TENON_REDUCE_ARGMIN, x, x.dtype(), axes, keepdims, {});
}

Tensor argmax(const Tensor& x, const Axes& axes, bool keepdims) {
  return core::reduce("argmax", TENON_REDUCE_ARGMAX, x, x.dtype(), axes, keepdims, {});
}

Tensor mean(const Tensor& x, const Axes& axes, bool keepdims) {
  const Request request = make_request("mean", TENON_SLOT_MEAN, {&x});
  const core::Plan plan(request.op(), x, axes, keepdims);
  const core::Recording recording(request);
  Tensor result = core::average(request, plan, x, axes, keepdims);
  if (recording) {
    core::record_mean(request, result, x, plan.axes);
  }
  return result;
}

Tensor var(const Tensor& x, const Axes& axes, bool keepdims, double correction) {
  const Request request = make_request("var", TENON_SLOT_REDUCE, {&x});
  const Composite parts(request);
  return asarray(core::variance(request, x, axes, keepdims, correction),
                 part_dtype(core::mean_dtype(x.dtype())));
}

Tensor std(const Tensor& x, const Axes& axes, bool keepdims, double correction) {
  const Request request = make_request("std", TENON_SLOT_REDUCE, {&x});
  const Composite parts(request);
  return asarray(core::root_of_squares(core::variance(request, x, axes, keepdims, correction)),
                 part_dtype(core::mean_dtype(x.dtype())));
}

Tensor cumsum(const Tensor& x, std::optional<std::int64_t> axis, std::optional<DType> dtype) {
  return core::scan("cumsum", TENON_REDUCE_SUM, x, axis, dtype);
}

Tensor cumprod(const Tensor& x, std::optional<std::int64_t> axis, std::optional<DType> dtype) {
  return core::scan("cumprod", TENON_REDUCE_PROD, x, axis, dtype);
}

}  // namespace tenon
