#pragma once

#include <tenon/plugin.h>

#include "device/device.hpp"

namespace tenon::cpu::random {

/// The `randn` and `random` slots.
void draw(Device& device, const tenon_call& call);

}  // namespace tenon::cpu::random
