// The `concatenate` and `stack` slots.
#pragma once

#include <tenon/plugin.h>

#include "device/device.hpp"

namespace tenon::cpu::map {

void join(Device& device, const tenon_call& call);

}  // namespace tenon::cpu::map
