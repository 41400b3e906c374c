// The process's environment and the user's folders.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace tenon::platform {

/// Between the folders of a variable such as PATH.
extern const char path_list_separator;

/// Nothing if the variable is unset or empty, or if the process runs with raised privileges.
std::optional<std::string> environment(const char* name);

// Each of these is empty if the user has no home. The folder may not exist.
std::filesystem::path home_folder();
std::filesystem::path user_config_folder();
std::filesystem::path user_cache_folder();

}  // namespace tenon::platform
