// The profile's file, and what ties a profile to one machine.
#pragma once

#include <optional>
#include <string>
#include <tenon/tune.hpp>

#include "routing/host.hpp"

namespace tenon::core {

std::string profile_path(const Config& config);

/// Nothing if there is no file. Throws IoError, with the reason, if it is not a profile.
std::optional<Profile> read_profile(const Config& config);

// These two open no device.
std::string describe_machine(int threads);
std::string describe_plugins(const Preferences& preferences);

/// Opens the device.
std::string describe_hardware(Device& device);

}  // namespace tenon::core
