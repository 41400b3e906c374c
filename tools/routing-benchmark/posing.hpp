// Devices that compute nothing, and only take as long as a device of their kind would.
#pragma once

#include <tenon/plugin.h>

#include <vector>

namespace tenon::bench {

/// "posing-fast", like a card on PCIe, and "posing-slow", like a weak GPU with the higher priority.
/// With the param `instant` they take no time at all.
std::vector<const tenon_plugin*> posing_devices();

}  // namespace tenon::bench
