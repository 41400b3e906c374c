// What the tests of the example plugins share.
#pragma once

#include "support/watched.hpp"

namespace tenon::test {

inline constexpr const char* example_folder = TENON_BUILD_DIR "/examples/plugins";

/// Everything runs on `backend` or throws.
inline Config example_config(const std::string& backend,
                             std::map<std::string, std::string> params = {}) {
  Config config;
  config.plugin_paths = {example_folder};
  config.probe = false;
  config.backend = backend;
  config.params = std::move(params);
  config.on_fallback = FallbackPolicy::error;
  return config;
}

}  // namespace tenon::test
