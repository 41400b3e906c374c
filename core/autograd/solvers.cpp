// The derivatives of cholesky, solve, inv and det.
#include <tenon/creation.hpp>
#include <tenon/decompositions.hpp>
#include <tenon/linalg.hpp>

#include "autograd/record.hpp"
#include "autograd/rule.hpp"

namespace tenon::core {
namespace {

/// With `a` taken to be Hermitian, although only one triangle of it is read.
void pass_through_cholesky(Pass& pass) {
  const Tensor upper = adjoint(pass.saved(0));
  const Tensor column = arange(upper.size(-1));
  const Tensor row = expand_dims(column, 1);
  const Tensor product = matmul(upper, pass.take_gradient());
  const Tensor middle = where(row >= column, product, adjoint(product)) / 2;
  pass.give(0, adjoint(solve(upper, adjoint(solve(upper, middle)))));
}

void pass_through_solve(Pass& pass) {
  Tensor for_b = solve(adjoint(pass.saved(0)), pass.take_gradient());
  if (pass.wants(0)) {
    pass.give(0, matmul(-for_b, adjoint(pass.saved(1))));
  }
  if (pass.wants(1)) {
    pass.give(1, std::move(for_b));
  }
}

/// The conjugate of det's derivative, for matrices that may be singular.
Tensor cofactors(const Tensor& a) {
  const auto [u, s, vh] = svd(a);
  const Tensor others = product_of_others(s, 1U << (s.rank() - 1));
  const Tensor phase = conjugated(det(u) * det(vh));
  return matmul(u * expand_dims(others * expand_dims(phase, -1), -2), vh);
}

void pass_through_det(Pass& pass) {
  const Tensor a = pass.saved(0);
  const Tensor gradient = expand_dims(pass.take_gradient(), {-2, -1});
  Tensor slope;
  try {
    slope = adjoint(inv(a) * expand_dims(pass.saved(1), {-2, -1}));
  } catch (const LinAlgError&) {
    slope = cofactors(a);
  }
  pass.give(0, gradient * slope);
}

}  // namespace

void record_cholesky(const Request& request, Tensor& lower, const Tensor& a) {
  const auto node = rule(request, {&a}, &pass_through_cholesky);
  attach(*node, lower);
  node->save_output(0, lower);
}

void record_solve(const Request& request, Tensor& result, const Tensor& a, const Tensor& b) {
  const auto node = rule(request, {&a, &b}, &pass_through_solve);
  attach(*node, result);
  node->save_input(0, a);
  if (node->inputs[0]) {
    node->save_output(0, result);
  }
}

void record_inv(const Request& request, Tensor& result, const Tensor& a) {
  const auto node = rule(request, {&a}, [](Pass& pass) {
    const Tensor inverse = adjoint(pass.saved(0));
    pass.give(0, matmul(inverse, matmul(-pass.take_gradient(), inverse)));
  });
  attach(*node, result);
  node->save_output(0, result);
}

void record_det(const Request& request, Tensor& result, const Tensor& a) {
  const auto node = rule(request, {&a}, &pass_through_det);
  attach(*node, result);
  node->save_input(0, a);
  node->save_output(0, result);
}

}  // namespace tenon::core
