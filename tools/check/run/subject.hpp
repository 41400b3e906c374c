// The plugin under test, loaded behind the inspector.
#pragma once

#include <tenon/runtime.hpp>

#include "run/request.hpp"

namespace tenon::check {

struct Subject {
  std::string name;
  std::string path;
  Runtime runtime;  ///< It runs everything on the plugin, or throws.
  Runtime oracle;
};

struct Location {
  std::string path;
  std::string device;  ///< Such as ":1"; empty for the configured one.
};

/// Both throw ConfigError or PluginError.
Location find_subject(const Request& request, const Config& config);
/// Opens the inspector's device.
Subject open_subject(const Location& location, const Request& request, Config config);

}  // namespace tenon::check
