#include <tenon/creation.hpp>
#include <tenon/decompositions.hpp>
#include <tenon/elementwise.hpp>
#include <tenon/reductions.hpp>
#include <tenon/views.hpp>

#include "autograd/factorings.hpp"
#include "ops/decompose/batch.hpp"
#include "ops/promotion.hpp"
#include "routing/request.hpp"

namespace tenon {

using core::Vectors;

LuResult lu_factor(const Tensor& a) { return core::recorded_lu(a); }

SlogdetResult slogdet(const Tensor& a) {
  const core::Request request = core::make_request("slogdet", TENON_SLOT_LU, {&a});
  const core::Composite parts(request);
  const DType dtype = core::result_dtype(a.dtype());
  const auto [lu, pivots] = lu_factor(asarray(a, core::working_dtype(dtype)));
  const Tensor entries = diagonal(lu, 0, -2, -1);
  const Tensor signs = sign(entries);
  const Tensor turned = where(pivots == arange(a.size(-1), int32), signs, -signs);
  // Adding 0 keeps the sign of a singular matrix from being -0.
  return {asarray(prod(turned, -1) + 0, dtype),
          asarray(sum(log(abs(entries)), -1), part_dtype(dtype))};
}

QrResult qr(const Tensor& a, QrMode mode) { return core::recorded_qr(a, mode); }

EigResult eigh(const Tensor& a, bool upper) {
  return core::recorded_eigh("eigh", a, upper, Vectors::complete);
}

Tensor eigvalsh(const Tensor& a, bool upper) {
  return core::recorded_eigh("eigvalsh", a, upper, Vectors::none).eigenvalues;
}

EigResult eig(const Tensor& a) { return core::recorded_eig("eig", a, Vectors::complete); }

Tensor eigvals(const Tensor& a) {
  return core::recorded_eig("eigvals", a, Vectors::none).eigenvalues;
}

SvdResult svd(const Tensor& a, bool full_matrices) {
  return core::recorded_svd("svd", a, full_matrices ? Vectors::complete : Vectors::reduced);
}

Tensor svdvals(const Tensor& a) { return core::recorded_svd("svdvals", a, Vectors::none).s; }

}  // namespace tenon
