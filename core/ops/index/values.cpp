#include "ops/index/values.hpp"

#include <tenon/creation.hpp>
#include <tenon/views.hpp>

#include "ops/checks.hpp"
#include "ops/promotion.hpp"
#include "tensor/host_copy.hpp"

namespace tenon::core {

WrittenValue::WrittenValue(std::string_view op, const Operand& value, DType dtype, int rank) {
  if (value.tensor() == nullptr) {
    scalar_ = read_element(checked_element(op, value.scalar(), dtype).bytes, dtype);
    return;
  }
  check_keeps_imaginary(op, value.tensor()->dtype(), dtype);
  tensor_ = asarray(*value.tensor(), dtype);
  while (tensor_.rank() > rank && tensor_.shape()[0] == 1) {
    tensor_ = squeeze(tensor_, 0);
  }
}

}  // namespace tenon::core
