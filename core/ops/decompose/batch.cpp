#include "ops/decompose/batch.hpp"

#include <tenon/creation.hpp>
#include <tenon/views.hpp>

#include "ops/checks.hpp"
#include "support/errors.hpp"

namespace tenon::core {

Shape batch_of_matrices(std::string_view op, const Tensor& a) {
  if (a.rank() < 2) {
    fail<ShapeError>("{}: expected matrices, got {}", op, a.shape());
  }
  return part_of(a.shape(), 0, a.rank() - 2);
}

Shape batch_of_square(std::string_view op, const Tensor& a) {
  if (a.rank() < 2 || a.size(-1) != a.size(-2)) {
    fail<ShapeError>("{}: expected square matrices, got {}", op, a.shape());
  }
  return batch_of_matrices(op, a);
}

std::string which_matrix(const Shape& batch, std::int64_t position) {
  if (batch.empty()) {
    return "the matrix";
  }
  Shape index = batch;
  for (std::size_t axis = batch.size(); axis-- > 0; position /= batch[axis]) {
    index[axis] = position % batch[axis];
  }
  return fmt::format("matrix {} of the batch",
                     index.size() == 1 ? std::to_string(index[0]) : to_string(index));
}

Tensor identities(const Shape& shape, DType dtype) {
  const Tensor identity = eye(shape[shape.size() - 2], shape.back(), 0, dtype);
  return shape.size() == 2 ? identity : copy(broadcast_to(identity, shape));
}

}  // namespace tenon::core
