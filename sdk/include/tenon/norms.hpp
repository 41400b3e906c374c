// Norms of vectors and matrices. They are real, and float64 for integers.
#pragma once

#include <tenon/export.h>

#include <optional>
#include <tenon/tensor.hpp>

namespace tenon {

/// NumPy's `ord`: a number, which may be infinite, or `frobenius` or `nuclear`.
struct NormOrder {
  enum class Kind { number, frobenius, nuclear };

  constexpr NormOrder(double value) : number(value) {}
  constexpr explicit NormOrder(Kind named) : kind(named) {}

  Kind kind = Kind::number;
  double number = 0;
};

inline constexpr NormOrder frobenius{NormOrder::Kind::frobenius};
inline constexpr NormOrder nuclear{NormOrder::Kind::nuclear};

/// sum(|x|^order)^(1 / order) over some axes, by default all, in one pass: so the powers may
/// overflow. Infinity gives the greatest |x|, its negative the least, and 0 counts what is not 0.
TENON_API Tensor vector_norm(const Tensor& x, const Axes& axes = {}, bool keepdims = false,
                             double order = 2);

/// Of the last two axes. 1 is the greatest sum of |x| in a column, infinity that in a row, and 2
/// the greatest singular value; their negatives give the least. `nuclear` sums the singular values.
/// Any other number is a ValueError.
TENON_API Tensor matrix_norm(const Tensor& x, NormOrder order = frobenius, bool keepdims = false);

/// A vector norm along one axis, or a matrix norm over two. Without axes x must have one or two,
/// unless the order is left out too: that gives the 2-norm of all elements.
TENON_API Tensor norm(const Tensor& x, std::optional<NormOrder> order = {}, const Axes& axes = {},
                      bool keepdims = false);

/// The condition number: the matrix norm of x times that of its inverse, or infinity if it has
/// none. Orders other than 2 and -2 need square matrices. Throws LinAlgError for empty ones.
TENON_API Tensor cond(const Tensor& x, NormOrder order = 2);

}  // namespace tenon
