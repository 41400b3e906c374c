// The derivatives of reductions and scans. None divides by an element, which may be zero.
#include <tenon/arrange.hpp>
#include <tenon/creation.hpp>
#include <tenon/reductions.hpp>

#include "autograd/record.hpp"
#include "autograd/rule.hpp"
#include "ops/checks.hpp"
#include "ops/promotion.hpp"

namespace tenon::core {
namespace {

/// The axes that are in the set, or those that are not.
Shape axes_where(std::uint32_t set, std::size_t rank, bool is_in) {
  Shape axes;
  for (std::size_t axis = 0; axis < rank; ++axis) {
    if (contains(set, axis) == is_in) {
      axes.push_back(static_cast<std::int64_t>(axis));
    }
  }
  return axes;
}

/// A result or its gradient, with the reduced axes at length 1 unless broadcasting adds them.
Tensor aligned(const Tensor& reduced, const Shape& shape, std::uint32_t axes) {
  if (reduced.rank() == 0 || reduced.shape().size() == shape.size()) {
    return reduced;
  }
  return expand_dims(reduced, axes_where(axes, shape.size(), true));
}

void spread(Pass& pass, const Tensor& gradient, std::uint32_t axes) {
  const Shape& shape = pass.form(0).shape;
  pass.give(0, broadcast_to(aligned(gradient, shape, axes), shape));
}

void share_among_extremes(Pass& pass, std::uint32_t axes) {
  const Tensor x = pass.saved(0);
  // A NaN, if there is one, is the extreme.
  const Tensor is_extreme = (x == aligned(pass.saved(1), x.shape(), axes)) | isnan(x);
  const Tensor ties = sum(is_extreme, axes_where(axes, x.shape().size(), true), true,
                          part_dtype(working_dtype(x.dtype())));
  pass.give(0, where(is_extreme, aligned(pass.take_gradient(), x.shape(), axes) / ties, 0));
}

/// For each element, the product of those before it, from the running `products`.
Tensor delayed(const Tensor& products, int axis) {
  const Tensor first = ones_like(stretch(products, axis, 0, 1));
  return concatenate({first, stretch(products, axis, 0, products.size(axis) - 1)}, axis);
}

void pass_through_product(Pass& pass, std::uint32_t axes) {
  const Tensor gradient = pass.take_gradient();
  const Tensor x = asarray(pass.saved(0), working_dtype(gradient.dtype()));
  pass.give(0, aligned(gradient, x.shape(), axes) * conjugated(product_of_others(x, axes)));
}

/// Solves total[i] = gradient[i] + conj(x[i + 1]) total[i + 1], doubling the reach in each round.
void pass_through_running_product(Pass& pass, int axis) {
  const Tensor x = pass.saved(0);
  const std::int64_t length = x.size(axis);
  Tensor total = pass.take_gradient();
  Tensor factor = conjugated(stretch(x, axis, 1, length));
  for (std::int64_t reach = 1; reach < length; reach *= 2) {
    const std::int64_t open = length - reach;
    const Tensor further = factor * stretch(total, axis, reach, length);
    total = concatenate(
        {stretch(total, axis, 0, open) + further, stretch(total, axis, open, length)}, axis);
    if (open > reach) {
      factor = stretch(factor, axis, 0, open - reach) * stretch(factor, axis, reach, open);
    }
  }
  pass.give(0, total * conjugated(delayed(pass.saved(1), axis)));
}

}  // namespace

Tensor product_of_others(const Tensor& x, std::uint32_t axes) {
  const Shape kept = axes_where(axes, x.shape().size(), false);
  const Shape order = joined(kept, axes_where(axes, x.shape().size(), true));
  const Tensor moved = transpose(x, order);
  const Tensor rows = reshape(moved, {count(part_of(moved.shape(), 0, kept.size())), -1});
  const Tensor before = delayed(cumprod(rows, 1), 1);
  const Tensor after = flip(delayed(cumprod(flip(rows, 1), 1), 1), 1);
  Shape back = order;
  for (std::int64_t axis = 0; axis < std::ssize(order); ++axis) {
    back[order[axis]] = axis;
  }
  return transpose(reshape(before * after, moved.shape()), back);
}

void record_constant(const Request& request, Tensor& result, std::span<const Tensor> operands) {
  const auto node = rule(request, {}, [inputs = operands.size()](Pass& pass) {
    for (std::size_t k = 0; k < inputs; ++k) {
      if (pass.wants(k)) {
        pass.give_zeros(k);
      }
    }
  });
  for (const Tensor& operand : operands) {
    node->add_input(operand);
  }
  attach(*node, result);
}

void record_reduction(const Request& request, Tensor& result, const Tensor& x, tenon_reduction kind,
                      std::uint32_t axes) {
  if (x.numel() == 0) {
    record_constant(request, result, {&x, 1});
    return;
  }
  const auto node = rule(request, {&x}, [kind, axes](Pass& pass) {
    if (kind == TENON_REDUCE_SUM) {
      spread(pass, pass.take_gradient(), axes);
    } else if (kind == TENON_REDUCE_PROD) {
      pass_through_product(pass, axes);
    } else {
      share_among_extremes(pass, axes);
    }
  });
  attach(*node, result);
  if (kind != TENON_REDUCE_SUM) {
    node->save_input(0, x);
  }
  if (kind == TENON_REDUCE_MIN || kind == TENON_REDUCE_MAX) {
    node->save_output(0, result);
  }
}

void record_mean(const Request& request, Tensor& result, const Tensor& x, std::uint32_t axes) {
  const std::int64_t count = x.numel() / std::max<std::int64_t>(result.numel(), 1);
  const auto terms = static_cast<double>(count);
  const auto node = rule(request, {&x}, [terms, axes](Pass& pass) {
    const Tensor gradient = pass.take_gradient();
    const Tensor share = asarray(gradient, working_dtype(gradient.dtype())) / terms;
    spread(pass, asarray(share, gradient.dtype()), axes);
  });
  attach(*node, result);
}

void record_scan(const Request& request, Tensor& result, const Tensor& x, tenon_reduction kind,
                 int axis) {
  const bool multiplies = kind == TENON_REDUCE_PROD && x.numel() != 0;
  const auto node = rule(request, {&x}, [multiplies, axis](Pass& pass) {
    if (multiplies) {
      pass_through_running_product(pass, axis);
    } else {
      pass.give(0, flip(cumsum(flip(pass.take_gradient(), axis), axis), axis));
    }
  });
  attach(*node, result);
  if (multiplies) {
    node->save_input(0, x);
    node->save_output(0, result);
  }
}

}  // namespace tenon::core
