#include <cmath>
#include <limits>
#include <tenon/arrange.hpp>
#include <tenon/decompositions.hpp>
#include <tenon/linalg.hpp>
#include <tenon/norms.hpp>
#include <tenon/reductions.hpp>

#include "autograd/record.hpp"
#include "ops/decompose/batch.hpp"
#include "ops/matrices/parts.hpp"
#include "ops/squares.hpp"
#include "ops/steps.hpp"
#include "routing/request.hpp"
#include "support/errors.hpp"

namespace tenon {
namespace core {
namespace {

constexpr double unbounded = std::numeric_limits<double>::infinity();

Tensor as_norm_of(const Tensor& x, const Tensor& value) {
  return asarray(value, part_dtype(result_dtype(x.dtype())));
}

/// The greatest, which is 0 among none; for a negative order, the least.
Tensor extreme_of(const Tensor& magnitudes, double order, const Axes& axes, bool keepdims) {
  if (order < 0) {
    return min(magnitudes, axes, keepdims);
  }
  return magnitudes.numel() == 0 ? sum(magnitudes, axes, keepdims)
                                 : max(magnitudes, axes, keepdims);
}

Tensor power_sum_root(const Tensor& x, double order, const Axes& axes, bool keepdims) {
  if (order == 2 && is_complex(x.dtype()) && x.is_contiguous() && !data(x).is_tracked() &&
      !axes.list() && !keepdims) {
    const View& numbers = data(x);
    const Tensor parts =
        view_of(x, {numbers.storage, part_dtype(x.dtype()), {2 * x.numel()}, {1}, numbers.offset});
    return root_of_squares(sum_of_squares(parts, axes, false));
  }
  if (order == 2) {
    return root_of_squares(sum_of_squares(x, axes, keepdims));
  }
  if (order == 1) {
    return sum(abs(x), axes, keepdims);
  }
  if (order == 0) {
    return sum(x != 0, axes, keepdims, part_dtype(x.dtype()));
  }
  if (std::isinf(order)) {
    return extreme_of(abs(x), order, axes, keepdims);
  }
  const Tensor total = sum(pow(abs(x), order), axes, keepdims);
  // As in root_of_squares, the zero vector has a gradient of 0.
  return order > 0 && total.requires_grad()
             ? where(total == 0, 0, pow(where(total == 0, 1, total), 1 / order))
             : pow(total, 1 / order);
}

void check_matrix_order(std::string_view op, NormOrder order) {
  const double size = std::abs(order.number);
  if (order.kind == NormOrder::Kind::number && size != 1 && size != 2 && size != unbounded) {
    fail<ValueError>("{}: expected an order of 1, 2, inf, their negatives, fro or nuc, got {}", op,
                     order.number);
  }
}

Tensor norm_of_last_two(const Tensor& x, NormOrder order) {
  if (order.kind == NormOrder::Kind::frobenius) {
    return power_sum_root(x, 2, {-2, -1}, false);
  }
  if (order.kind == NormOrder::Kind::nuclear) {
    return sum(svdvals(x), -1);
  }
  const double size = std::abs(order.number);
  return extreme_of(size == 2 ? svdvals(x) : sum(abs(x), size == 1 ? -2 : -1), order.number, -1,
                    false);
}

Tensor norm_of_two_axes(std::string_view op, const Tensor& x, NormOrder order, const Shape& axes,
                        bool keepdims) {
  check_matrix_order(op, order);
  const Tensor value = as_norm_of(x, norm_of_last_two(with_axes_last(widened(x), axes), order));
  return keepdims ? expand_dims(value, axes) : value;
}

Tensor cond_by_inverse(const Tensor& x, NormOrder order) {
  try {
    const Tensor inverse = inv(x);
    return norm_of_last_two(x, order) * norm_of_last_two(inverse, order);
  } catch (const LinAlgError&) {
    if (x.rank() == 2) {
      // Infinity, unless x holds a NaN.
      return (norm_of_last_two(x, order) * 0) + unbounded;
    }
    std::vector<Tensor> each(x.size(0));
    for (std::int64_t i = 0; i < x.size(0); ++i) {
      each[i] = cond_by_inverse(x[i], order);
    }
    return stack(each);
  }
}

}  // namespace
}  // namespace core

using core::Composite;
using core::fail;
using core::make_request;
using core::Request;

Tensor vector_norm(const Tensor& x, const Axes& axes, bool keepdims, double order) {
  const Request request = make_request("vector_norm", TENON_SLOT_REDUCE, {&x});
  const Composite parts(request);
  return core::as_norm_of(x, core::power_sum_root(core::widened(x), order, axes, keepdims));
}

Tensor matrix_norm(const Tensor& x, NormOrder order, bool keepdims) {
  const Request request = make_request("matrix_norm", TENON_SLOT_REDUCE, {&x});
  core::batch_of_matrices(request.op(), x);
  const Composite parts(request);
  return core::norm_of_two_axes(request.op(), x, order, {x.rank() - 2, x.rank() - 1}, keepdims);
}

Tensor norm(const Tensor& x, std::optional<NormOrder> order, const Axes& axes, bool keepdims) {
  const Request request = make_request("norm", TENON_SLOT_REDUCE, {&x});
  const Composite parts(request);
  const Shape reduced = core::checked_axes(request.op(), axes, x.rank());
  if (reduced.size() != 1 && reduced.size() != 2 && (order || axes.list())) {
    fail<ShapeError>("{}: expected one axis or two, got {} of {}", request.op(), reduced.size(),
                     x.shape());
  }
  if (order && reduced.size() == 2) {
    return core::norm_of_two_axes(request.op(), x, *order, reduced, keepdims);
  }
  if (order && order->kind != NormOrder::Kind::number) {
    fail<ValueError>("{}: expected a number as the order for vectors, got fro or nuc",
                     request.op());
  }
  return vector_norm(x, axes, keepdims, order ? order->number : 2);
}

Tensor cond(const Tensor& x, NormOrder order) {
  const Request request = make_request("cond", TENON_SLOT_SVD, {&x});
  core::batch_of_matrices(request.op(), x);
  core::check_matrix_order(request.op(), order);
  if (x.size(-1) == 0 || x.size(-2) == 0) {
    fail<LinAlgError>("{}: expected matrices with elements, got {}", request.op(), x.shape());
  }
  const Composite parts(request);
  if (std::abs(order.number) != 2) {
    return core::as_norm_of(x, core::cond_by_inverse(core::widened(x), order));
  }
  const Tensor values = svdvals(core::widened(x));
  const Tensor greatest = values[{ellipsis, 0}];
  const Tensor least = values[{ellipsis, -1}];
  const Tensor ratio = order.number > 0 ? greatest / least : least / greatest;
  return core::as_norm_of(x, where(greatest == 0, core::unbounded, ratio));
}

}  // namespace tenon
