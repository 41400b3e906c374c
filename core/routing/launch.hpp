// Runs a call on one device: moves the inputs there, repacks what it cannot take as it lies, and
// allocates the outputs.
#pragma once

#include <string>

#include "routing/call.hpp"
#include "tensor/write.hpp"

namespace tenon::core {

/// Empty if it ran; the reason if the kernel declined. Throws if it failed, and has then raised
/// `damage` to what it did to an output that had a value.
std::string launch(Device& device, const Call& call, std::string_view op, Damage& damage);

}  // namespace tenon::core
