// Contractions and linear algebra. Matrices are the last two axes; any before them are a batch.
#pragma once

#include <tenon/export.h>

#include <concepts>
#include <string_view>
#include <tenon/tensor.hpp>
#include <vector>

namespace tenon {

/// NumPy's `a @ b`: batches broadcast, and a vector counts as a row on the left or a column on the
/// right. Throws ShapeError.
TENON_API Tensor matmul(const Tensor& a, const Tensor& b);
/// The same into `out`, which has exactly the result's shape and may overlap a or b.
TENON_API void matmul(const Tensor& a, const Tensor& b, const Tensor& out);

/// NumPy's einsum, with ellipses, repeated labels and implicit output, contracted pair by pair in
/// an optimised order. One operand of numbers with nothing summed gives a view. Throws ValueError
/// for malformed subscripts, and ShapeError if they do not fit the operands.
TENON_API Tensor einsum(std::string_view subscripts, const std::vector<Tensor>& operands);

template <std::same_as<Tensor>... More>
Tensor einsum(std::string_view subscripts, const Tensor& first, const More&... more) {
  return einsum(subscripts, std::vector<Tensor>{first, more...});
}

// The rest take square matrices (else ShapeError). Integers become float64, and 16-bit floats are
// computed in float32. A LinAlgError says which matrix of the batch is at fault.

/// The lower factor L with L L^H = a, from a's lower triangle; or U with U^H U = a, from its upper.
/// Throws LinAlgError unless a is positive definite.
TENON_API Tensor cholesky(const Tensor& a, bool upper = false);
/// x with a x = b. b is one vector (n,), or matrices (..., n, k). Throws LinAlgError if singular.
TENON_API Tensor solve(const Tensor& a, const Tensor& b);
TENON_API Tensor inv(const Tensor& a);
TENON_API Tensor det(const Tensor& a);

}  // namespace tenon
