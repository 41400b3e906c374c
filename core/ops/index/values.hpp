// Preparing a value that is to be written to some elements of a tensor.
#pragma once

#include <string_view>
#include <tenon/tensor.hpp>

namespace tenon::core {

/// Converted as by `assign`, and without the leading axes of length 1 that it has beyond `rank`.
class WrittenValue {
 public:
  WrittenValue(std::string_view op, const Operand& value, DType dtype, int rank);

  /// Promotion with `dtype` leaves that as it is.
  [[nodiscard]] Operand operand() const {
    return tensor_.defined() ? Operand(tensor_) : Operand(scalar_);
  }
  [[nodiscard]] Shape shape() const { return tensor_.defined() ? tensor_.shape() : Shape(); }

 private:
  Tensor tensor_;
  Scalar scalar_ = 0;
};

}  // namespace tenon::core
