// Whether a device takes a call: first by what it has declared, then by asking it.
#pragma once

#include <string>

#include "routing/call.hpp"

namespace tenon::core {

/// Empty if the available `device` takes `call`; otherwise why not, as in "has no fft kernel".
std::string refusal(Device& device, const Call& call);

}  // namespace tenon::core
