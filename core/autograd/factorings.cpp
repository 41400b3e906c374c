// The derivatives of lu, qr, eigh, eig and svd.
//
// A loss must not depend on the signs, or phases, of the vectors. Those of equal eigenvalues or
// singular values have no derivative, and give infinities or NaN.
#include "autograd/factorings.hpp"

#include <tenon/creation.hpp>
#include <tenon/linalg.hpp>
#include <tenon/manipulation.hpp>
#include <tenon/reductions.hpp>

#include "autograd/record.hpp"
#include "autograd/rule.hpp"
#include "support/errors.hpp"

namespace tenon::core {
namespace {

using autograd::Context;
using Tensors = std::vector<Tensor>;

bool needs_graph(const Tensor& a) { return data(a).is_tracked() && is_grad_enabled(); }

/// Saves all that `factor()` gives. `derive(factors, gradients)` gives a's gradient.
template <class Factor, class Derive>
Tensors record_factors(std::string_view op, const Tensor& a, const Factor& factor, Derive derive) {
  return autograd::apply_many(
      op, {a},
      [&](Context& context) {
        Tensors factors = factor();
        std::ranges::for_each(factors, [&](const Tensor& each) { context.save(each); });
        return factors;
      },
      [derive](const Context& context, const Tensors& gradients) {
        Tensors factors(gradients.size());
        for (std::size_t k = 0; k < factors.size(); ++k) {
          factors[k] = context.saved(k);
        }
        return Tensors{derive(factors, gradients)};
      });
}

Tensor or_zeros(const Tensor& gradient, const Tensor& factor) {
  return gradient.defined() ? gradient : zeros_like(factor);
}

Tensor as_row(const Tensor& values) { return expand_dims(values, -2); }
Tensor as_column(const Tensor& values) { return expand_dims(values, -1); }
Tensor is_diagonal(std::int64_t order) { return eye(order, order, 0, boolean); }
Tensor skew_part(const Tensor& x) { return (x - adjoint(x)) / 2; }

Tensor first_columns(const Tensor& x, std::int64_t count) {
  return stretch(x, x.rank() - 1, 0, count);
}

/// `x @ inv(adjoint(a))`.
Tensor over_adjoint(const Tensor& x, const Tensor& a) { return adjoint(solve(a, adjoint(x))); }

/// Element (i, j) over `values[j] - values[i]`, and 0 on the diagonal.
Tensor over_gaps(const Tensor& x, const Tensor& values) {
  const Tensor diagonal = is_diagonal(values.size(-1));
  return where(diagonal, 0, x / where(diagonal, 1, as_row(values) - as_column(values)));
}

/// The columns that merely complete a basis are arbitrary, so a loss may not use them.
Tensor determined_columns(std::string_view op, const Tensor& gradient, std::int64_t count) {
  if (count < gradient.size(-1) &&
      any(stretch(gradient, gradient.rank() - 1, count, gradient.size(-1)) != 0).item<bool>()) {
    fail<GradientError>("backward: the vectors that complete the basis of {} have no derivative",
                        op);
  }
  return first_columns(gradient, count);
}

/// The part of `gradient` that is orthogonal to the columns of `basis`.
Tensor beside(const Tensor& basis, const Tensor& gradient) {
  return gradient - matmul(basis, matmul(adjoint(basis), gradient));
}

Tensor lu_gradient(const Tensor& a, const Tensor& lu, const Tensor& gradient) {
  const Tensor lower = where(is_diagonal(a.size(-1)), 1, tril(lu));
  const Tensor upper = triu(lu);
  const Tensor middle = tril(matmul(adjoint(lower), tril(gradient, -1)), -1) +
                        triu(matmul(triu(gradient), adjoint(upper)));
  // P L is a over U, which spares applying the pivots one by one.
  return solve(adjoint(a), matmul(adjoint(upper), over_adjoint(middle, upper)));
}

Tensor qr_gradient(const Tensors& factors, const Tensors& gradients) {
  const std::int64_t columns = factors[1].size(-1);
  const std::int64_t least = std::min(factors[0].size(-2), columns);
  const int row_axis = factors[1].rank() - 2;
  const Tensor q = first_columns(factors[0], least);
  const Tensor r = stretch(factors[1], row_axis, 0, least);
  const Tensor for_q = determined_columns("qr", or_zeros(gradients[0], factors[0]), least);
  const Tensor for_r = stretch(or_zeros(gradients[1], factors[1]), row_axis, 0, least);
  const Tensor turn = skew_part(matmul(adjoint(q), for_q) - matmul(for_r, adjoint(r)));
  const Tensor lower = tril(turn) + tril(turn, -1);
  Tensor gradient = matmul(q, for_r);
  first_columns(gradient, least) +=
      over_adjoint(matmul(q, lower) + beside(q, for_q), first_columns(r, least));
  return gradient;
}

Tensor eigh_gradient(const Tensors& factors, const Tensors& gradients) {
  const Tensor& vectors = factors[1];
  Tensor left = vectors * as_row(or_zeros(gradients[0], factors[0]));
  if (gradients[1].defined()) {
    const Tensor turn = skew_part(matmul(adjoint(vectors), gradients[1]));
    left = left + matmul(vectors, over_gaps(turn, factors[0]));
  }
  return matmul(left, adjoint(vectors));
}

Tensor eig_gradient(const Tensors& factors, const Tensors& gradients) {
  const Tensor& vectors = factors[1];
  Tensor middle =
      where(is_diagonal(vectors.size(-1)), as_row(or_zeros(gradients[0], factors[0])), 0);
  if (gradients[1].defined()) {
    // A vector's length is fixed, so the gradient along it counts for nothing.
    const Tensor along = real_part(sum(conj(vectors) * gradients[1], -2, true));
    const Tensor turn = matmul(adjoint(vectors), gradients[1] - (vectors * along));
    middle = middle + over_gaps(turn, conj(factors[0]));
  }
  return solve(adjoint(vectors), matmul(middle, adjoint(vectors)));
}

Tensor svd_gradient(const Tensors& factors, const Tensors& gradients) {
  const Tensor& values = factors[1];
  const std::int64_t least = values.size(-1);
  const Tensor u = first_columns(factors[0], least);
  const Tensor v = first_columns(adjoint(factors[2]), least);
  Tensor left = u * as_row(or_zeros(gradients[1], values));
  if (!gradients[0].defined() && !gradients[2].defined()) {
    return matmul(left, adjoint(v));
  }
  const Tensor for_u = determined_columns("svd", or_zeros(gradients[0], factors[0]), least);
  const Tensor for_v =
      determined_columns("svd", adjoint(or_zeros(gradients[2], factors[2])), least);
  const Tensor turn_u = skew_part(matmul(adjoint(u), for_u));
  const Tensor turn_v = skew_part(matmul(adjoint(v), for_v));
  const Tensor turns = (turn_u * as_row(values)) + (as_column(values) * turn_v);
  left = left + matmul(u, over_gaps(2 * turns, square(values)));
  if (is_complex(u.dtype())) {
    left = left + (u * as_row(diagonal(turn_u, 0, -2, -1) / values));
  }
  if (u.size(-2) > least) {
    left = left + (beside(u, for_u) / as_row(values));
  }
  const Tensor gradient = matmul(left, adjoint(v));
  return v.size(-2) > least ? gradient + matmul(u, adjoint(beside(v, for_v) / as_row(values)))
                            : gradient;
}

/// Braces would copy, and a result that something else still holds is copied in full.
template <class... Parts>
Tensors listed(Parts&... parts) {
  Tensors list;
  (list.push_back(std::move(parts)), ...);
  return list;
}

}  // namespace

LuResult recorded_lu(const Tensor& a) {
  if (!needs_graph(a)) {
    return compute_lu(a);
  }
  const Tensors results = autograd::apply_many(
      "lu_factor", {a},
      [&](Context& context) {
        auto [lu, pivots] = compute_lu(a);
        context.save(a);
        context.save(lu);
        return listed(lu, pivots);
      },
      [](const Context& context, const Tensors& gradients) {
        return Tensors{lu_gradient(context.saved(0), context.saved(1), gradients[0])};
      });
  return {results[0], results[1]};
}

QrResult recorded_qr(const Tensor& a, QrMode mode) {
  if (!needs_graph(a)) {
    return compute_qr(a, mode);
  }
  const auto factor = [&] {
    auto [q, r] = compute_qr(a, mode == QrMode::r ? QrMode::reduced : mode);
    return listed(q, r);
  };
  const Tensors results = record_factors("qr", a, factor, qr_gradient);
  return {mode == QrMode::r ? Tensor() : results[0], results[1]};
}

EigResult recorded_eigh(std::string_view op, const Tensor& a, bool upper, Vectors vectors) {
  if (!needs_graph(a)) {
    return compute_eigh(op, a, upper, vectors);
  }
  const auto factor = [&] {
    auto [values, basis] = compute_eigh(op, a, upper, Vectors::complete);
    return listed(values, basis);
  };
  const Tensors results = record_factors(op, a, factor, eigh_gradient);
  return {results[0], results[1]};
}

EigResult recorded_eig(std::string_view op, const Tensor& a, Vectors vectors) {
  if (!needs_graph(a)) {
    return compute_eig(op, a, vectors);
  }
  const auto factor = [&] {
    auto [values, basis] = compute_eig(op, a, Vectors::complete);
    return listed(values, basis);
  };
  const Tensors results = record_factors(op, a, factor, eig_gradient);
  return {results[0], results[1]};
}

SvdResult recorded_svd(std::string_view op, const Tensor& a, Vectors vectors) {
  if (!needs_graph(a)) {
    return compute_svd(op, a, vectors);
  }
  const auto factor = [&] {
    auto [u, s, vh] = compute_svd(op, a, std::max(vectors, Vectors::reduced));
    return listed(u, s, vh);
  };
  const Tensors results = record_factors(op, a, factor, svd_gradient);
  return {results[0], results[1], results[2]};
}

}  // namespace tenon::core
