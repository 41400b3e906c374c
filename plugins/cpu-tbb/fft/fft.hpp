#pragma once

#include "device/device.hpp"

namespace tenon::cpu {

/// The `fft` slot.
void fft(Device& device, const tenon_call& call);

}  // namespace tenon::cpu
