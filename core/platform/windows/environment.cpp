#include "platform/environment.hpp"

#include "platform/windows/system.hpp"

namespace tenon::platform {
namespace {

namespace fs = std::filesystem;

// A relative value would make the answer depend on the working directory, so it counts as unset.
fs::path under(const char* variable, const char* name) {
  const fs::path folder = environment(variable).value_or("");
  return folder.is_absolute() ? folder / name : fs::path{};
}

}  // namespace

const char path_list_separator = ';';

std::optional<std::string> environment(const char* name) {
  const std::wstring value = filled_text([&](wchar_t* text, DWORD size) {
    return GetEnvironmentVariableW(to_utf16(name).c_str(), text, size);
  });
  return value.empty() ? std::nullopt : std::optional(to_utf8(value));
}

fs::path home_folder() { return under("USERPROFILE", "").parent_path(); }

fs::path user_config_folder() { return under("APPDATA", "tenon"); }

fs::path user_cache_folder() { return under("LOCALAPPDATA", "tenon"); }

}  // namespace tenon::platform
