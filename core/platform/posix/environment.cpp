#include "platform/environment.hpp"

#include <cstdlib>

namespace tenon::platform {
namespace {

namespace fs = std::filesystem;

// A relative value would make the answer depend on the working directory, so it counts as unset.
fs::path absolute_folder(const char* variable) {
  const fs::path folder = environment(variable).value_or("");
  return folder.is_absolute() ? folder : fs::path{};
}

fs::path xdg_folder(const char* variable, const char* under_home) {
  if (const fs::path chosen = absolute_folder(variable); !chosen.empty()) {
    return chosen / "tenon";
  }
  const fs::path home = home_folder();
  return home.empty() ? home : home / under_home / "tenon";
}

}  // namespace

const char path_list_separator = ':';

std::optional<std::string> environment(const char* name) {
  const char* value = secure_getenv(name);
  if (value == nullptr || *value == '\0') {
    return std::nullopt;
  }
  return value;
}

fs::path home_folder() { return absolute_folder("HOME"); }

fs::path user_config_folder() { return xdg_folder("XDG_CONFIG_HOME", ".config"); }

fs::path user_cache_folder() { return xdg_folder("XDG_CACHE_HOME", ".cache"); }

}  // namespace tenon::platform
