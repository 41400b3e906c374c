// A plugin folder that a test fills with the variants of fixtures/plugin.c.
#pragma once

#include <filesystem>
#include <string>

#include "support/support.hpp"

namespace tenon::test {

class PluginFolder : public TemporaryFolder {
 public:
  /// Returns the copy's path.
  std::string add(const std::string& variant, const std::string& as = "") const {
    const std::filesystem::path copy = path() / (as.empty() ? variant + ".so" : as);
    std::filesystem::copy_file(TENON_BUILD_DIR "/tests/fixtures/" + variant + ".so", copy);
    return std::filesystem::canonical(copy);
  }

  /// Sees this folder alone, and logs nothing.
  [[nodiscard]] Config config(const std::string& yaml = "") const {
    Config result = Config::parse(yaml);
    result.plugin_paths = {path()};
    result.builtin_plugin_folder = false;
    result.log = [](LogLevel, std::string_view) {};
    return result;
  }
};

}  // namespace tenon::test
