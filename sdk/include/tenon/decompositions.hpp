// Decompositions of matrices, which are the last two axes; any before them are a batch.
//
// Integers become float64, and 16-bit floats are computed in float32. A tensor of fewer than two
// axes is a ShapeError, as is one that is not square, except for `qr`, `svd` and `svdvals`. The
// signs, or phases, of the vectors in a result may differ between backends.
#pragma once

#include <tenon/export.h>

#include <tenon/tensor.hpp>

namespace tenon {

struct LuResult {
  Tensor lu;      ///< (..., n, n): U, and below the diagonal L without its ones.
  Tensor pivots;  ///< (..., n) int32: step i swapped row i with row pivots[i], counted from 0.
};

/// LU with partial pivoting, as SciPy's function of this name. A singular matrix is no error.
TENON_API LuResult lu_factor(const Tensor& a);

struct SlogdetResult {
  Tensor sign;       ///< Of magnitude 1, or 0 for a singular matrix.
  Tensor logabsdet;  ///< Real.
};

/// The determinant as `sign * exp(logabsdet)`, which cannot overflow.
TENON_API SlogdetResult slogdet(const Tensor& a);

/// For a of (..., m, n), with k = min(m, n).
enum class QrMode {
  reduced,   ///< q is (..., m, k) and r is (..., k, n).
  complete,  ///< q is (..., m, m) and r is (..., m, n).
  r,         ///< q holds nothing and r is (..., k, n).
};

struct QrResult {
  Tensor q;  ///< Its columns are orthonormal.
  Tensor r;  ///< Upper triangular, with a real diagonal.
};

/// q r = a.
TENON_API QrResult qr(const Tensor& a, QrMode mode = QrMode::reduced);

// The rest throw LinAlgError, which says which matrix of the batch is at fault, if they read a NaN
// or an infinity or do not converge.

struct EigResult {
  Tensor eigenvalues;   ///< (..., n)
  Tensor eigenvectors;  ///< (..., n, n): column i has length 1, and belongs to eigenvalue i.
};

/// For Hermitian matrices, of which one triangle is read. The eigenvalues are real and ascending,
/// and the eigenvectors orthonormal.
TENON_API EigResult eigh(const Tensor& a, bool upper = false);
TENON_API Tensor eigvalsh(const Tensor& a, bool upper = false);

/// For any square matrices. The results are always complex, and in no particular order.
TENON_API EigResult eig(const Tensor& a);
TENON_API Tensor eigvals(const Tensor& a);

/// For a of (..., m, n), with k = min(m, n).
struct SvdResult {
  Tensor u;   ///< (..., m, m), or without `full_matrices` (..., m, k).
  Tensor s;   ///< (..., k): real and descending.
  Tensor vh;  ///< (..., n, n), or without `full_matrices` (..., k, n).
};

/// a = u diag(s) vh, over the first k columns of u and rows of vh.
TENON_API SvdResult svd(const Tensor& a, bool full_matrices = true);
TENON_API Tensor svdvals(const Tensor& a);

}  // namespace tenon
