#include <tenon/linalg.hpp>
#include <tenon/matrices.hpp>
#include <tenon/reductions.hpp>

#include "ops/decompose/batch.hpp"
#include "ops/matrices/parts.hpp"
#include "routing/request.hpp"
#include "support/errors.hpp"

namespace tenon {
namespace core {
namespace {

/// The square matrix whose rows are a's first `leading` axes, and whose columns are the others.
Tensor unfolded(std::string_view op, const Tensor& a, std::int64_t leading) {
  const std::int64_t rows = count(part_of(a.shape(), 0, leading));
  if (rows != count(part_of(a.shape(), leading, a.rank()))) {
    fail<LinAlgError>("{}: expected as many elements in the first {} axes as in the rest, got {}",
                      op, leading, a.shape());
  }
  return reshape(a, {rows, rows});
}

}  // namespace
}  // namespace core

using core::Composite;
using core::fail;
using core::make_request;
using core::part_of;
using core::Request;

Tensor matrix_transpose(const Tensor& x) {
  core::batch_of_matrices("matrix_transpose", x);
  return swapaxes(x, -1, -2);
}

Tensor trace(const Tensor& x, std::int64_t offset, std::int64_t first, std::int64_t second,
             std::optional<DType> dtype) {
  const Request request = make_request("trace", TENON_SLOT_REDUCE, {&x});
  core::batch_of_matrices(request.op(), x);
  core::checked_axes(request.op(), {first, second}, x.rank());
  const Composite parts(request);
  return sum(diagonal(x, offset, first, second), -1, false, dtype);
}

Tensor matrix_power(const Tensor& a, std::int64_t exponent) {
  const Request request = make_request("matrix_power", TENON_SLOT_MATMUL, {&a});
  core::batch_of_square(request.op(), a);
  const Composite parts(request);
  if (exponent == 0 || exponent == 1) {
    return exponent == 0 ? core::identities(a.shape(), a.dtype()) : copy(a);
  }
  const auto bits = static_cast<std::uint64_t>(exponent);
  Tensor power = exponent < 0 ? inv(a) : a;
  Tensor result;
  for (std::uint64_t left = exponent < 0 ? -bits : bits; left != 0; left /= 2) {
    if (left % 2 != 0) {
      result = result.defined() ? matmul(result, power) : power;
    }
    if (left > 1) {
      power = matmul(power, power);
    }
  }
  return result;
}

Tensor tensorsolve(const Tensor& a, const Tensor& b, const Axes& axes) {
  const Request request = make_request("tensorsolve", TENON_SLOT_SOLVE, {&a, &b});
  const Composite parts(request);
  const Tensor map = core::with_axes_last(a, core::checked_axes(request.op(), axes, a.rank()));
  if (b.rank() > a.rank()) {
    fail<ShapeError>("{}: expected a right-hand side of no more axes, got {} and {}", request.op(),
                     a.shape(), b.shape());
  }
  return reshape(solve(core::unfolded(request.op(), map, b.rank()), reshape(b, {b.numel()})),
                 part_of(map.shape(), b.rank(), a.rank()));
}

Tensor tensorinv(const Tensor& a, std::int64_t count) {
  const Request request = make_request("tensorinv", TENON_SLOT_INV, {&a});
  if (count < 1 || count > a.rank()) {
    fail<ValueError>("{}: expected from 1 to {} leading axes, got {}", request.op(), a.rank(),
                     count);
  }
  const Composite parts(request);
  return reshape(inv(core::unfolded(request.op(), a, count)),
                 core::joined(part_of(a.shape(), count, a.rank()), part_of(a.shape(), 0, count)));
}

}  // namespace tenon
