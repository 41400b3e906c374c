// The slots that are not kernels: allocation and transfers.
#pragma once

#include "contract/device.hpp"

namespace tenon::check {

/// Tries each that the plugin has. Throws PluginError for the first that breaks the contract.
void check_memory(const Device& device);

}  // namespace tenon::check
