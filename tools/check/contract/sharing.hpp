// The slots by which a device shares memory and orders work with others: `asarray`, events, and the
// extension "native".
#pragma once

#include <string>
#include <vector>

#include "contract/device.hpp"

namespace tenon::check {

/// Tries each that the plugin has. Throws PluginError for the first that breaks the contract.
/// Returns what could not be checked, each with the reason.
std::vector<std::string> check_sharing(const Device& device);

}  // namespace tenon::check
