#include <tenon/decompositions.hpp>
#include <tenon/elementwise.hpp>
#include <tenon/linalg.hpp>
#include <tenon/manipulation.hpp>
#include <tenon/matrices.hpp>
#include <tenon/norms.hpp>
#include <tenon/products.hpp>
#include <tenon/views.hpp>

#include "functions/rows/rows.hpp"

namespace tenon::functions {
namespace {

using Parts = std::vector<Tensor>;
using MaybeOperand = std::optional<Operand>;

bool is_upper(std::string_view uplo) {
  return choice_among("UPLO", uplo, {"L", "U", "l", "u"}) % 2 != 0;
}

/// With `hermitian`, only the lower triangle counts.
Tensor matrices_in(const Tensor& x, bool hermitian) {
  if (!hermitian || x.rank() < 2) {
    return x;
  }
  return tril(x) + conj(matrix_transpose(tril(x, -1)));
}

std::optional<NormOrder> norm_order(Value& value) {
  if (const std::string_view* text = value.get<std::string_view>()) {
    return choice_among("ord", *text, {"fro", "nuc", "f"}) == 1 ? nuclear : frobenius;
  }
  return to<std::optional<double>>(value);
}

Tensor tensordot_row(const Tensor& a, const Tensor& b, Value& axes) {
  Sequence* pair = axes.get<Sequence>();
  if (pair == nullptr) {
    return tensordot(a, b, to<Int>(axes));
  }
  if (pair->size() != 2) {
    mismatch("a count or two lists of axes", axes);
  }
  return tensordot(a, b, to<Shape>(pair->front()), to<Shape>(pair->back()));
}

void add_products(Table& table) {
  table.add("matmul|linalg.matmul(x1|a, x2|b)", "The matrix product, over any batch axes.",
            [](const Tensor& a, const Tensor& b) { return matmul(a, b); });
  table.add("einsum(subscripts, *operands, optimize=True)",
            "A sum of products, by labelled axes. The order is always optimised.",
            [](std::string_view subscripts, const std::vector<Tensor>& operands,
               Value& /*optimize*/) { return einsum(subscripts, operands); });
  table.add("dot(a, b)", "The sum of products over a's last axis and b's last but one.", dot);
  table.add("inner(a, b)", "The sum of products over the last axes.", inner);
  table.add("vdot(a, b)", "The sum of conj(a) b over all elements.", vdot);
  table.add("vecdot|linalg.vecdot(x1, x2, *, axis=-1)", "The sum of conj(x1) x2 along an axis.",
            vecdot);
  table.add("matvec(x1, x2)", "Matrices times vectors.", matvec);
  table.add("vecmat(x1, x2)", "The conjugates of vectors times matrices.", vecmat);
  table.add("tensordot|linalg.tensordot(x1|a, x2|b, axes=2)",
            "The sum of products over x1's last axes and x2's first, or over two lists of axes.",
            tensordot_row);
  table.add("linalg.multi_dot(arrays)",
            "The product of a chain of matrices, in the cheapest order.", multi_dot);
  table.add("outer|linalg.outer(x1|a, x2|b)", "The matrix of x1[i] x2[j].", outer);
  table.add("kron(a, b)", "The Kronecker product.", kron);
  table.add("cross(a, b, axisa=-1, axisb=-1, axisc=-1, axis=None)",
            "The cross products of vectors of length 3.",
            [](const Tensor& a, const Tensor& b, Int first, Int second, Int result, MaybeInt axis) {
              return axis ? cross(a, b, *axis) : cross(a, b, first, second, result);
            });
  table.add("linalg.cross(x1, x2, *, axis=-1)", "The cross products of vectors of length 3.",
            [](const Tensor& a, const Tensor& b, Int axis) { return cross(a, b, axis); });
}

void add_decompositions(Table& table) {
  table.add("linalg.cholesky(x|a, *, upper=False)", "The triangular L with L L^H = x.", cholesky);
  table.add("linalg.lu_factor(x|a) -> LUResult(lu, pivots)",
            "L and U in one matrix, and the row that each step swapped in.", [](const Tensor& x) {
              const LuResult result = lu_factor(x);
              return Parts{result.lu, result.pivots};
            });
  table.add("linalg.qr(x|a, mode='reduced') -> QRResult(Q, R)",
            "Orthonormal columns Q and a triangle R with Q R = x. Mode 'r' gives R alone.",
            [](const Tensor& x, std::string_view mode) {
              const auto [q, r] = qr(x, choice<QrMode>("mode", mode, {"reduced", "complete", "r"}));
              return q.defined() ? value_of(Parts{q, r}) : value_of(r);
            });
  table.add("linalg.eigh(x|a, UPLO='L') -> EighResult(eigenvalues, eigenvectors)",
            "The ascending eigenvalues of a Hermitian matrix, and its eigenvectors as columns.",
            [](const Tensor& x, std::string_view uplo) {
              const EigResult result = eigh(x, is_upper(uplo));
              return Parts{result.eigenvalues, result.eigenvectors};
            });
  table.add("linalg.eigvalsh(x|a, UPLO='L')", "The ascending eigenvalues of a Hermitian matrix.",
            [](const Tensor& x, std::string_view uplo) { return eigvalsh(x, is_upper(uplo)); });
  table.add("linalg.eig(x|a) -> EigResult(eigenvalues, eigenvectors)",
            "The eigenvalues, and the eigenvectors as columns. Both are always complex.",
            [](const Tensor& x) {
              const EigResult result = eig(x);
              return Parts{result.eigenvalues, result.eigenvectors};
            });
  table.add("linalg.eigvals(x|a)", "The eigenvalues, which are always complex.", eigvals);
  table.add(
      "linalg.svd(x|a, full_matrices=True, compute_uv=True, hermitian=False) -> SVDResult(U, S, "
      "Vh)",
      "The singular values and vectors, with U diag(S) Vh = x. Without compute_uv, S alone.",
      [](const Tensor& given, bool full_matrices, bool compute_uv, bool hermitian) {
        const Tensor x = matrices_in(given, hermitian);
        if (!compute_uv) {
          return value_of(svdvals(x));
        }
        const SvdResult result = svd(x, full_matrices);
        return value_of(Parts{result.u, result.s, result.vh});
      });
  table.add("linalg.svdvals(x|a)", "The descending singular values.", svdvals);
}

void add_inverses(Table& table) {
  table.add("linalg.solve(x1|a, x2|b)", "The y with x1 y = x2.", solve);
  table.add("linalg.inv(x|a)", "The inverse.", inv);
  table.add("linalg.pinv(x|a, rtol|rcond=None, hermitian=False)",
            "The pseudo-inverse, without the singular values up to rtol times the greatest.",
            [](const Tensor& x, const MaybeOperand& rtol, bool hermitian) {
              return pinv(matrices_in(x, hermitian), rtol);
            });
  table.add(
      "linalg.lstsq(a, b, rcond=None) -> LstsqResult(x, residuals, rank, s)",
      "The shortest x that minimises |b - a x|, its residuals, and a's rank and singular values.",
      [](const Tensor& a, const Tensor& b, std::optional<double> rcond) {
        const LstsqResult fit = lstsq(a, b, rcond);
        return Parts{fit.solution, fit.residuals, fit.rank, fit.singular_values};
      });
  table.add("linalg.tensorsolve(a, b, axes=None)", "The x with tensordot(a, x, x.ndim) = b.",
            tensorsolve);
  table.add("linalg.tensorinv(a, ind=2)", "The inverse under tensordot over ind axes.", tensorinv);
}

void add_matrix_functions(Table& table) {
  table.add("matrix_transpose|linalg.matrix_transpose(x)",
            "A view with the last two axes exchanged.", matrix_transpose);
  table.add("linalg.diagonal(x, *, offset=0)", "A view of a diagonal of the last two axes.",
            [](const Tensor& x, Int offset) { return diagonal(x, offset, -2, -1); });
  table.add("trace(x|a, offset=0, axis1=0, axis2=1, dtype=None)",
            "The sum of a diagonal of two axes.", trace);
  table.add("linalg.trace(x, *, offset=0, dtype=None)",
            "The sum of a diagonal of the last two axes.",
            [](const Tensor& x, Int offset, MaybeDType dtype) {
              return trace(x, offset, -2, -1, dtype);
            });
  table.add("linalg.det(x|a)", "The determinant.", det);
  table.add("linalg.slogdet(x|a) -> SlogdetResult(sign, logabsdet)",
            "The determinant's sign, and the logarithm of its magnitude.", [](const Tensor& x) {
              const SlogdetResult result = slogdet(x);
              return Parts{result.sign, result.logabsdet};
            });
  table.add("linalg.matrix_power(x|a, n)", "A square matrix to a whole power.", matrix_power);
  table.add("linalg.expm(x|a|A)", "The matrix exponential.", expm);
  table.add("linalg.matrix_rank(x|A, tol=None, hermitian=False, *, rtol=None)",
            "How many singular values exceed tol, or rtol times the greatest.",
            [](const Tensor& x, const MaybeOperand& tol, bool hermitian, const MaybeOperand& rtol) {
              return matrix_rank(matrices_in(x, hermitian), rtol, tol);
            });
}

void add_norms(Table& table) {
  table.add("linalg.vector_norm(x, *, axis=None, keepdims=False, ord=2)",
            "sum(abs(x)**ord)**(1 / ord) over some axes; by default all.", vector_norm);
  table.add("linalg.matrix_norm(x, *, keepdims=False, ord='fro')",
            "A norm of the last two axes: 'fro', 'nuc', 1, 2, inf or their negatives.",
            [](const Tensor& x, bool keepdims, Value& order) {
              return matrix_norm(x, norm_order(order).value_or(frobenius), keepdims);
            });
  table.add("linalg.norm(x, ord=None, axis=None, keepdims=False)",
            "A vector norm along one axis, or a matrix norm over two.",
            [](const Tensor& x, Value& order, const Axes& axes, bool keepdims) {
              return norm(x, norm_order(order), axes, keepdims);
            });
  table.add("linalg.cond(x, p=None)", "The condition number in a matrix norm; by default 2.",
            [](const Tensor& x, Value& order) { return cond(x, norm_order(order).value_or(2)); });
}

}  // namespace

void add_linalg(Table& table) {
  add_products(table);
  add_decompositions(table);
  add_inverses(table);
  add_matrix_functions(table);
  add_norms(table);
}

}  // namespace tenon::functions
