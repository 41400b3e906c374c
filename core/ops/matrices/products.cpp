#include <algorithm>
#include <tenon/arrange.hpp>
#include <tenon/linalg.hpp>
#include <tenon/products.hpp>
#include <tenon/reductions.hpp>

#include "ops/matrices/conjugate_dots.hpp"
#include "ops/matrices/parts.hpp"
#include "routing/request.hpp"
#include "support/errors.hpp"

namespace tenon {
namespace core {
namespace {

Shape lengths_of(const Tensor& x, const Shape& axes) {
  Shape lengths;
  for (const std::int64_t axis : axes) {
    lengths.push_back(x.size(axis));
  }
  return lengths;
}

/// Whether these are long real rows, already in the host's memory. matmul reads those the quickest.
bool are_long_rows(const Tensor& a, const Tensor& b) {
  const auto qualifies = [](const Tensor& x) {
    const View& view = data(x);
    return (view.dtype == float32 || view.dtype == float64) && view.strides.back() == 1 &&
           view.storage->is_at_hand();
  };
  return a.size(-1) >= 64 && (b.rank() == 1 || a.shape() == b.shape()) && qualifies(a) &&
         qualifies(b);
}

/// The sum of conj(a) b along the last axis.
Tensor sum_of_products(const Request& request, const Tensor& a, const Tensor& b) {
  if (Tensor sums = conjugate_dots(request, a, b); sums.defined()) {
    return sums;
  }
  // One kernel starts sooner than a fused pass does, which in turn needs no copy of conj(a).
  if (a.rank() == 1 && b.rank() == 1 && a.numel() <= 1 << 16) {
    return matmul(conjugated(a), b);
  }
  if (are_long_rows(a, b)) {
    return b.rank() == 1 ? matmul(a, b)
                         : reshape(matmul(expand_dims(a, -2), expand_dims(b, -1)),
                                   part_of(a.shape(), 0, a.rank() - 1));
  }
  const DType dtype = promote_types(a.dtype(), b.dtype());
  const DType computed = is_half(dtype) ? float32 : dtype;
  const Tensor left = is_half(dtype) ? asarray(a, computed) : conjugated(a);
  return asarray(sum(left * b, -1, false, computed), dtype);
}

void check_matrices_and_vectors(std::string_view op, const Tensor& matrices, std::int64_t axis,
                                const Tensor& vectors) {
  if (matrices.rank() < 2 || vectors.rank() < 1 || matrices.size(axis) != vectors.size(-1)) {
    fail<ShapeError>("{}: expected matrices and vectors whose inner sizes match, got {} and {}", op,
                     matrices.shape(), vectors.shape());
  }
}

}  // namespace
}  // namespace core

using core::Composite;
using core::fail;
using core::make_request;
using core::Request;

Tensor dot(const Tensor& a, const Tensor& b) {
  const Request request = make_request("dot", TENON_SLOT_MATMUL, {&a, &b});
  const Composite parts(request);
  if (a.rank() == 0 || b.rank() == 0) {
    return a * b;
  }
  return b.rank() <= 2 ? matmul(a, b) : tensordot(a, b, -1, -2);
}

Tensor inner(const Tensor& a, const Tensor& b) {
  const Request request = make_request("inner", TENON_SLOT_MATMUL, {&a, &b});
  const Composite parts(request);
  if (a.rank() == 0 || b.rank() == 0) {
    return a * b;
  }
  if (b.rank() <= 2 && a.size(-1) == b.size(-1)) {
    return matmul(a, b.rank() == 1 ? b : transpose(b));
  }
  return tensordot(a, b, -1, -1);
}

Tensor vdot(const Tensor& a, const Tensor& b) {
  const Request request = make_request("vdot", TENON_SLOT_REDUCE, {&a, &b});
  if (a.numel() != b.numel()) {
    fail<ShapeError>("{}: expected as many elements in each, got {} and {}", request.op(),
                     a.shape(), b.shape());
  }
  const Composite parts(request);
  const auto flat = [](const Tensor& x) { return x.rank() == 1 ? x : reshape(x, {x.numel()}); };
  return core::sum_of_products(request, flat(a), flat(b));
}

Tensor vecdot(const Tensor& a, const Tensor& b, std::int64_t axis) {
  const Request request = make_request("vecdot", TENON_SLOT_REDUCE, {&a, &b});
  const Composite parts(request);
  const Tensor left = core::with_axes_last(a, {core::checked_axis(request.op(), axis, a.rank())});
  const Tensor right = core::with_axes_last(b, {core::checked_axis(request.op(), axis, b.rank())});
  if (left.size(-1) != right.size(-1)) {
    fail<ShapeError>("{}: expected equal lengths along axis {}, got {} and {}", request.op(), axis,
                     a.shape(), b.shape());
  }
  return core::sum_of_products(request, left, right);
}

Tensor matvec(const Tensor& matrices, const Tensor& vectors) {
  const Request request = make_request("matvec", TENON_SLOT_MATMUL, {&matrices, &vectors});
  core::check_matrices_and_vectors(request.op(), matrices, -1, vectors);
  const Composite parts(request);
  if (matrices.rank() == 2 && vectors.rank() > 1) {
    return matmul(vectors, transpose(matrices));  // One product for the whole batch.
  }
  return squeeze(matmul(matrices, expand_dims(vectors, -1)), -1);
}

Tensor vecmat(const Tensor& vectors, const Tensor& matrices) {
  const Request request = make_request("vecmat", TENON_SLOT_MATMUL, {&vectors, &matrices});
  core::check_matrices_and_vectors(request.op(), matrices, -2, vectors);
  const Composite parts(request);
  return matvec(swapaxes(matrices, -1, -2), core::conjugated(vectors));
}

Tensor tensordot(const Tensor& a, const Tensor& b, std::int64_t count) {
  const Request request = make_request("tensordot", TENON_SLOT_MATMUL, {&a, &b});
  if (count < 0 || count > std::min(a.rank(), b.rank())) {
    fail<ShapeError>("{}: cannot sum over {} axes of {} and {}", request.op(), count, a.shape(),
                     b.shape());
  }
  Shape a_axes;
  Shape b_axes;
  for (std::int64_t i = 0; i < count; ++i) {
    a_axes.push_back(i - count);
    b_axes.push_back(i);
  }
  return tensordot(a, b, a_axes, b_axes);
}

Tensor tensordot(const Tensor& a, const Tensor& b, const Axes& a_axes, const Axes& b_axes) {
  using namespace core;
  const Request request = make_request("tensordot", TENON_SLOT_MATMUL, {&a, &b});
  const Shape a_summed = checked_axes(request.op(), a_axes, a.rank());
  const Shape b_summed = checked_axes(request.op(), b_axes, b.rank());
  const Shape summed = lengths_of(a, a_summed);
  if (summed != lengths_of(b, b_summed)) {
    fail<ShapeError>("{}: expected equal lengths on axes {} of {} and axes {} of {}", request.op(),
                     a_summed, a.shape(), b_summed, b.shape());
  }
  const Composite parts(request);
  const Shape b_kept = other_axes(b_summed, b.rank());
  const Shape rows = lengths_of(a, other_axes(a_summed, a.rank()));
  const Shape columns = lengths_of(b, b_kept);
  const Tensor left = reshape(with_axes_last(a, a_summed), {count(rows), count(summed)});
  const Tensor right =
      reshape(transpose(b, joined(b_summed, b_kept)), {count(summed), count(columns)});
  return reshape(matmul(left, right), joined(rows, columns));
}

Tensor outer(const Tensor& a, const Tensor& b) {
  const Request request = make_request("outer", TENON_SLOT_MAP, {&a, &b});
  const Composite parts(request);
  return reshape(a, {a.numel(), 1}) * reshape(b, {b.numel()});
}

Tensor kron(const Tensor& a, const Tensor& b) {
  const Request request = make_request("kron", TENON_SLOT_MAP, {&a, &b});
  const Composite parts(request);
  // Each axis of the result is a's and then b's. Those of length 1 are left out, to spare the rank.
  Shape a_spread;
  Shape b_spread;
  Shape shape;
  for (int axis = -std::max(a.rank(), b.rank()); axis < 0; ++axis) {
    const std::int64_t blocks = -axis <= a.rank() ? a.size(axis) : 1;
    const std::int64_t within = -axis <= b.rank() ? b.size(axis) : 1;
    shape.push_back(core::checked_bytes(request.op(), {blocks, within}, uint8));
    if (blocks != 1) {
      a_spread.push_back(blocks);
      b_spread.push_back(1);
    }
    if (within != 1) {
      a_spread.push_back(1);
      b_spread.push_back(within);
    }
  }
  return reshape(reshape(a, a_spread) * reshape(b, b_spread), shape);
}

Tensor cross(const Tensor& a, const Tensor& b, std::int64_t axis) {
  return cross(a, b, axis, axis, axis);
}

Tensor cross(const Tensor& a, const Tensor& b, std::int64_t a_axis, std::int64_t b_axis,
             std::int64_t result_axis) {
  const Request request = make_request("cross", TENON_SLOT_MAP, {&a, &b});
  const Composite parts(request);
  const Tensor x = core::with_axes_last(a, {core::checked_axis(request.op(), a_axis, a.rank())});
  const Tensor y = core::with_axes_last(b, {core::checked_axis(request.op(), b_axis, b.rank())});
  if (x.size(-1) != 3 || y.size(-1) != 3) {
    fail<ShapeError>("{}: expected vectors of length 3, got lengths {} and {}", request.op(),
                     x.size(-1), y.size(-1));
  }
  const auto component = [&](int i, int j) {
    return (x[{ellipsis, i}] * y[{ellipsis, j}]) - (x[{ellipsis, j}] * y[{ellipsis, i}]);
  };
  return stack({component(1, 2), component(2, 0), component(0, 1)}, result_axis);
}

}  // namespace tenon
