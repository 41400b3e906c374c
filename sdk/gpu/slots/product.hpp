// Batched matrix products with any strides.
#pragma once

#include "gpu/device.hpp"
#include "gpu/scratch.hpp"

namespace tenon::gpu {

struct Update {
  bool conjugates_b = false;
  bool is_lower = false;  ///< Only c's lower triangle matters.
};

/// c -= a b, for an inner size of at most a few thousand.
void subtract_product(Device& device, const Strided& a, const Strided& b, const Strided& c,
                      Update update = {});

}  // namespace tenon::gpu
