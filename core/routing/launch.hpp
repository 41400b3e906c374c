// Runs a call on one device: moves the inputs there, repacks what it cannot take as it lies, and
// allocates the outputs.
#pragma once

#include <string>

#include "routing/call.hpp"

namespace tenon::core {

/// Empty if it ran; the reason if the kernel declined. Throws if it failed, and has then set
/// `is_spoilt` if a value that the call reads may have been overwritten.
std::string launch(Device& device, const Call& call, std::string_view op, bool& is_spoilt);

}  // namespace tenon::core
