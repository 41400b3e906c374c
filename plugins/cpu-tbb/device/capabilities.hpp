#pragma once

#include <string>

#include "device/device.hpp"

namespace tenon::cpu {

/// The JSON for the `capabilities` slot.
std::string describe(const Device& device);

}  // namespace tenon::cpu
