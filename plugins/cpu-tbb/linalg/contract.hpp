// Runs a product by the method that suits it.
#pragma once

#include "device/device.hpp"
#include "linalg/product.hpp"

namespace tenon::cpu::linalg {

/// On all threads. It may rearrange `product`.
void multiply(Device& device, Product& product);

}  // namespace tenon::cpu::linalg
