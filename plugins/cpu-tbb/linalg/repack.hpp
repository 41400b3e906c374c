// Dense copies of an operand, for when its strides or its dtype do not suit a kernel.
#pragma once

#include <optional>

#include "device/device.hpp"
#include "linalg/product.hpp"

namespace tenon::cpu::linalg {

enum class Layout : std::uint8_t { a_by_rows, b_by_rows, b_by_columns };

/// Points a product at a dense copy of one operand, which lives as long as this object.
/// 16-bit floats become float32, and an axis along which the operand repeats is not copied out.
class Repacked {
 public:
  Repacked(Device& device, Product& product, Layout layout);

 private:
  std::optional<Scratch<std::byte>> copy_;
};

}  // namespace tenon::cpu::linalg
