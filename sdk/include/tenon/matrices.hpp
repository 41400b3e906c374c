// Functions of matrices, which are the last two axes unless stated; any before them are a batch.
// Those that divide treat types and errors as the decompositions do.
#pragma once

#include <tenon/export.h>

#include <cstdint>
#include <optional>
#include <tenon/tensor.hpp>

namespace tenon {

/// A view with the last two axes exchanged.
TENON_API Tensor matrix_transpose(const Tensor& x);

/// The sum of `diagonal(x, offset, first, second)`, with types as for `sum`.
TENON_API Tensor trace(const Tensor& x, std::int64_t offset = 0, std::int64_t first = 0,
                       std::int64_t second = 1, std::optional<DType> dtype = {});

/// Square matrices to a whole power, by repeated squaring. A negative one inverts them first.
TENON_API Tensor matrix_power(const Tensor& a, std::int64_t exponent);

/// The exponential of square matrices, by scaling and squaring a Padé approximant. It reads their
/// norms back, to know how often to square.
TENON_API Tensor expm(const Tensor& a);

// In the next three a singular value counts as 0 unless it exceeds `rtol` times the greatest. That
// is a number, or a tensor that broadcasts with the batch; by default max(m, n) times the spacing
// of floats at 1.

/// How many singular values count, as int64; with `atol` instead, how many exceed that. A vector or
/// a number has rank 1 unless it is 0. Throws ValueError if both tolerances are given.
TENON_API Tensor matrix_rank(const Tensor& a, std::optional<Operand> rtol = {},
                             std::optional<Operand> atol = {});

/// The Moore-Penrose inverse, (..., n, m).
TENON_API Tensor pinv(const Tensor& a, std::optional<Operand> rtol = {});

struct LstsqResult {
  Tensor solution;         ///< (n,) or (n, k).
  Tensor residuals;        ///< |b - a x|^2 for each column; empty unless a's rank is n, and m > n.
  Tensor rank;             ///< 0-d int32.
  Tensor singular_values;  ///< a's.
};

/// The shortest x that minimises |b - a x|, for one matrix a (m, n) and b (m,) or (m, k). A
/// negative `rtol` stands for the spacing of floats at 1.
TENON_API LstsqResult lstsq(const Tensor& a, const Tensor& b, std::optional<double> rtol = {});

/// The x with `tensordot(a, x, x.rank()) == b`, after a's `axes` have been moved to its end.
TENON_API Tensor tensorsolve(const Tensor& a, const Tensor& b, const Axes& axes = {});
/// The inverse of a as a map from its other axes to its first `count`, which come last in it.
TENON_API Tensor tensorinv(const Tensor& a, std::int64_t count = 2);

}  // namespace tenon
