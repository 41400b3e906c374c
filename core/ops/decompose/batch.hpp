// What the functions of a batch of matrices share. `op` is the name in the error message.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <tenon/tensor.hpp>

namespace tenon::core {

/// The axes before the last two. Throws ShapeError unless there are two.
Shape batch_of_matrices(std::string_view op, const Tensor& a);
/// The same for square matrices.
Shape batch_of_square(std::string_view op, const Tensor& a);

/// That of a decomposition's results.
inline DType result_dtype(DType dtype) { return is_inexact(dtype) ? dtype : float64; }

/// "the matrix", or "matrix 3 of the batch", or "matrix (1, 2) of the batch".
std::string which_matrix(const Shape& batch, std::int64_t position);

/// New identity matrices in the last two axes of `shape`.
Tensor identities(const Shape& shape, DType dtype);

}  // namespace tenon::core
