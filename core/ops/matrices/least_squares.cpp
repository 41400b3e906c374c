// matrix_rank, pinv and lstsq: what follows from the singular values that count.
#include <algorithm>
#include <limits>
#include <tenon/arrange.hpp>
#include <tenon/decompositions.hpp>
#include <tenon/linalg.hpp>
#include <tenon/matrices.hpp>
#include <tenon/reductions.hpp>

#include "autograd/record.hpp"
#include "ops/decompose/batch.hpp"
#include "ops/matrices/parts.hpp"
#include "routing/request.hpp"
#include "support/errors.hpp"

namespace tenon {
namespace core {
namespace {

double spacing_at_one(DType dtype) {
  return part_dtype(working_dtype(dtype)) == float32 ? std::numeric_limits<float>::epsilon()
                                                     : std::numeric_limits<double>::epsilon();
}

double default_rtol(const Tensor& a) {
  return static_cast<double>(std::max(a.size(-2), a.size(-1))) * spacing_at_one(a.dtype());
}

/// A number, or one for each matrix, to go with its singular values.
Tensor for_each_value(const Operand& tolerance, const Tensor& values) {
  return tolerance.tensor() != nullptr ? expand_dims(*tolerance.tensor(), -1)
                                       : full({}, tolerance.scalar(), values.dtype());
}

Tensor values_that_count(const Tensor& values, const Operand& rtol) {
  return values > values[{ellipsis, slice(0, 1)}] * for_each_value(rtol, values);
}

Tensor adjoint_of(const Tensor& a) { return swapaxes(conjugated(a), -1, -2); }

/// v diag(1 / s), with zeros for the values that do not count.
Tensor divided_right_vectors(const SvdResult& factors, const Tensor& counts) {
  // An infinite divisor, unlike a choice after dividing by 0, has a finite gradient.
  const Tensor divisors = where(counts, factors.s, std::numeric_limits<double>::infinity());
  return adjoint_of(factors.vh) * expand_dims(1 / divisors, -2);
}

/// Gives a problem an upper triangular a, with the same solution, residuals and singular values.
void triangulate(Tensor& a, Tensor& b) {
  const std::int64_t unknowns = a.size(1);
  const Tensor r = qr(concatenate({a, b}, 1), QrMode::r).r;
  a = r[{slice(), slice(0, unknowns)}];
  b = r[{slice(), slice(unknowns, {})}];
}

struct Fit {
  Tensor x;
  Tensor rank;
  Tensor values;
};

Fit fit_by_svd(const Tensor& a, const Tensor& b, double rtol) {
  const SvdResult factors = svd(a, false);
  const Tensor counts = values_that_count(factors.s, rtol);
  return {matmul(divided_right_vectors(factors, counts), matmul(adjoint_of(factors.u), b)),
          sum(counts, {}, false, int32), factors.s};
}

/// A triangle that is clearly of full rank needs no singular vectors, which cost most of an SVD.
Fit fit_triangle(const Tensor& a, const Tensor& b, double rtol) {
  const Tensor values = svdvals(a);
  const auto sizes = values.to_vec<double>();
  if (sizes.back() > 2 * std::max(rtol, default_rtol(a)) * sizes.front()) {
    return {solve(a, b), full({}, a.size(0), int32), values};
  }
  return fit_by_svd(a, b, rtol);
}

/// May replace a and b with smaller ones that have the same residuals.
Fit fit(Tensor& a, Tensor& b, double rtol, bool needs_gradient) {
  const std::int64_t unknowns = a.size(1);
  const bool has_few_targets = b.size(1) <= unknowns;
  // The gradient of qr needs a full rank, which `a` and `b` together often lack.
  if (needs_gradient || a.numel() == 0 || !has_few_targets) {
    if (has_few_targets && a.size(0) >= 2 * (unknowns + b.size(1))) {
      triangulate(a, b);
    }
    return fit_by_svd(a, b, rtol);
  }
  if (a.size(0) < unknowns) {
    const QrResult factors = qr(adjoint_of(a));
    Fit shortest = fit_triangle(adjoint_of(factors.r), b, rtol);
    shortest.x = matmul(factors.q, shortest.x);
    return shortest;
  }
  triangulate(a, b);
  return fit_triangle(a[slice(0, unknowns)], b[slice(0, unknowns)], rtol);
}

}  // namespace
}  // namespace core

using core::Composite;
using core::fail;
using core::make_request;
using core::Request;

Tensor matrix_rank(const Tensor& a, std::optional<Operand> rtol, std::optional<Operand> atol) {
  const Request request = make_request("matrix_rank", TENON_SLOT_SVD, {&a});
  if (rtol && atol) {
    fail<ValueError>("{}: expected a relative or an absolute tolerance, got both", request.op());
  }
  const Composite parts(request);
  if (a.rank() < 2) {
    return astype(any(a), int64);
  }
  const Tensor values = svdvals(core::widened(a));
  return sum(atol ? values > core::for_each_value(*atol, values)
                  : core::values_that_count(values, rtol.value_or(core::default_rtol(a))),
             -1);
}

Tensor pinv(const Tensor& a, std::optional<Operand> rtol) {
  const Request request = make_request("pinv", TENON_SLOT_SVD, {&a});
  const Composite parts(request);
  const SvdResult factors = svd(core::widened(a), false);
  const Tensor counts = core::values_that_count(factors.s, rtol.value_or(core::default_rtol(a)));
  return asarray(matmul(core::divided_right_vectors(factors, counts), core::adjoint_of(factors.u)),
                 core::result_dtype(a.dtype()));
}

LstsqResult lstsq(const Tensor& a, const Tensor& b, std::optional<double> rtol) {
  using namespace core;
  const Request request = make_request("lstsq", TENON_SLOT_SVD, {&a, &b});
  if (a.rank() != 2 || b.rank() < 1 || b.rank() > 2 || a.size(0) != b.size(0)) {
    fail<ShapeError>("{}: expected a matrix and a right-hand side with as many rows, got {} and {}",
                     request.op(), a.shape(), b.shape());
  }
  const bool needs_gradient = is_recorded(request);
  const Composite parts(request);
  const DType dtype = promote_types(result_dtype(a.dtype()), result_dtype(b.dtype()));
  Tensor matrix = asarray(a, working_dtype(dtype));
  Tensor targets = asarray(b.rank() == 1 ? expand_dims(b, 1) : b, matrix.dtype());
  const double asked = rtol.value_or(default_rtol(matrix));
  const auto [x, rank, values] =
      fit(matrix, targets, asked < 0 ? spacing_at_one(dtype) : asked, needs_gradient);
  const bool has_residuals = a.size(0) > a.size(1) && rank.item<std::int64_t>() == a.size(1);
  const Tensor residuals =
      has_residuals ? sum(squared_magnitude(targets - matmul(matrix, x)), 0) : empty({0});
  return {asarray(b.rank() == 1 ? squeeze(x, 1) : x, dtype), asarray(residuals, part_dtype(dtype)),
          rank, asarray(values, part_dtype(dtype))};
}

}  // namespace tenon
