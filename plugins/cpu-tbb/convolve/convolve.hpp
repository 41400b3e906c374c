#pragma once

#include <tenon/plugin.h>

#include "device/device.hpp"

namespace tenon::cpu {

/// The slot, for float32 and float64. The host lowers the other types.
void convolve(Device& device, const tenon_call& call);

}  // namespace tenon::cpu
