// What the numerical compositions share.
#pragma once

#include <initializer_list>
#include <limits>
#include <string_view>
#include <tenon/creation.hpp>
#include <tenon/tensor.hpp>

#include "ops/promotion.hpp"
#include "ops/steps.hpp"
#include "support/errors.hpp"

namespace tenon::core {

inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
inline constexpr double infinity = std::numeric_limits<double>::infinity();

/// A call of a public function. While it lives, the thread's calls are its parts.
class Composing {
 public:
  /// At most three operands.
  Composing(std::string_view op, std::initializer_list<Operand> operands)
      : request_(request_for(op, operands)), parts_(request_) {}
  /// For a function that `routing.operations` counts as a use of `slot`.
  Composing(std::string_view op, tenon_slot slot, std::initializer_list<const Tensor*> operands)
      : request_(make_request(op, slot, operands)), parts_(request_) {}

  [[nodiscard]] const Request& request() const { return request_; }
  [[nodiscard]] std::string_view op() const { return request_.op(); }

  /// `dtype`, unless it is complex.
  DType real(DType dtype) const {
    if (is_complex(dtype)) {
      fail<DTypeError>("{}: expected real numbers, got {}", op(), dtype);
    }
    return dtype;
  }

  void expect_vector(std::string_view name, const Tensor& x) const {
    if (x.rank() != 1) {
      fail<ShapeError>("{}: expected {} with one axis, got shape {}", op(), name, x.shape());
    }
  }

 private:
  Request request_;
  Composite parts_;
};

/// With plain numbers weak.
template <class... Operands>
DType dtype_of_all(const Operands&... operands) {
  return common_dtype(std::array{Operand(operands)...});
}

/// What NumPy's true division gives: float64 for bool and integers.
inline DType inexact_dtype(DType dtype) { return is_inexact(dtype) ? dtype : float64; }

/// A tensor of that dtype, with no needless copy.
inline Tensor as_dtype(const Operand& x, DType dtype) {
  return x.tensor() != nullptr ? asarray(*x.tensor(), dtype) : astype(x, dtype);
}

inline const Tensor* given(const std::optional<Tensor>& x) { return x ? &*x : nullptr; }

/// `x[..., range]` at an axis that is not negative.
inline Tensor along(const Tensor& x, int axis, const Slice& range) {
  std::vector<Index> indices(axis, slice());
  indices.emplace_back(range);
  return x.at(indices);
}

/// A vector that broadcasts along `axis` of a tensor of that rank.
inline Tensor laid_along(const Tensor& vector, int axis, int rank) {
  Shape shape = Shape::filled(rank, 1);
  shape[axis] = vector.numel();
  return vector.reshape(shape);
}

}  // namespace tenon::core
