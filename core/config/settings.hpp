// The values in force, and where each came from.
#pragma once

#include <string>
#include <tenon/config.hpp>

namespace tenon::core {

/// Notes that the present value of `key` came from `origin`.
void record_origin(Config& config, const std::string& key, const std::string& origin);

/// As `Config::settings` gives it.
std::string origin_of(const Config& config, const std::string& key);

}  // namespace tenon::core
