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

/// Opens the inspector's device. Throws ConfigError or PluginError.
Subject open_subject(const Request& request, Config config);

}  // namespace tenon::check
