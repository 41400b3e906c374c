// A working directory, a home and an environment that a test owns.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "support/support.hpp"

namespace tenon::test {

/// Starts in an empty folder work/, with HOME at home/ and none of Tenon's variables set.
class Surroundings {
 public:
  Surroundings() {
    for (const char* name : {"TENON_CONFIG", "TENON_PLUGIN_PATH", "TENON_CACHE_DIR",
                             "TENSOR_BACKEND", "SMALL_TENSOR_THRESHOLD", "TENON_LOG", "TENON_TRACE",
                             "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "HOME"}) {
      const char* value = std::getenv(name);
      saved_[name] = value != nullptr ? std::optional<std::string>(value) : std::nullopt;
      unsetenv(name);
    }
    set("HOME", at("home"));
    std::filesystem::create_directory(at("work"));
    std::filesystem::current_path(at("work"));
  }

  ~Surroundings() {
    std::filesystem::current_path(first_directory_);
    for (const auto& [name, value] : saved_) {
      value ? setenv(name.c_str(), value->c_str(), 1) : unsetenv(name.c_str());
    }
  }

  Surroundings(const Surroundings&) = delete;
  Surroundings& operator=(const Surroundings&) = delete;

  static void set(const char* name, const std::string& value) { setenv(name, value.c_str(), 1); }

  [[nodiscard]] std::string at(const std::string& name) const {
    return std::filesystem::canonical(folder_.path()) / name;
  }

  std::string write(const std::string& name, const std::string& content) const {
    folder_.write(name, content);
    return at(name);
  }

 private:
  TemporaryFolder folder_;
  std::filesystem::path first_directory_ = std::filesystem::current_path();
  std::map<std::string, std::optional<std::string>> saved_;
};

inline Setting setting(const Config& config, const std::string& key) {
  const std::vector<Setting> all = config.settings();
  const auto found = std::ranges::find(all, key, &Setting::key);
  REQUIRE(found != all.end());
  return *found;
}

}  // namespace tenon::test
