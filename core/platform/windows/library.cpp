#include "platform/library.hpp"

#include <algorithm>
#include <array>
#include <boost/dll/shared_library.hpp>
#include <set>
#include <tenon/error.hpp>

#include "platform/windows/pe.hpp"
#include "platform/windows/system.hpp"

namespace tenon::platform {
namespace {

namespace fs = std::filesystem;

/// The library that holds `address`, which then stays loaded.
HMODULE pin(const void* address) {
  HMODULE module = nullptr;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                     static_cast<const wchar_t*>(address), &module);
  return module;
}

fs::path own_folder() {
  const fs::path file = file_of(pin(reinterpret_cast<const void*>(&own_folder)));
  if (file.empty()) {
    throw PluginError("the Tenon library cannot find its own file");
  }
  return file.parent_path();
}

/// While it lives, the libraries that a plugin needs are also looked for beside this one, and a
/// failure on this thread shows no dialog.
class Loading {
 public:
  Loading() : folder_(AddDllDirectory(own_folder().c_str())) {
    SetThreadErrorMode(no_dialogs, &older_mode_);
  }
  ~Loading() {
    SetThreadErrorMode(older_mode_, nullptr);
    if (folder_ != nullptr) {
      RemoveDllDirectory(folder_);
    }
  }
  Loading(const Loading&) = delete;
  Loading& operator=(const Loading&) = delete;

  /// Neither the working directory nor PATH, which may hold a stranger's files.
  static constexpr DWORD search = LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR | LOAD_LIBRARY_SEARCH_USER_DIRS |
                                  LOAD_LIBRARY_SEARCH_SYSTEM32;

 private:
  DLL_DIRECTORY_COOKIE folder_;
  DWORD older_mode_ = 0;
};

/// Loaded already, a file of the system's, or one of its API sets, which are not files.
bool is_provided(const std::wstring& name) {
  const fs::path system = filled_text(GetSystemDirectoryW);
  std::error_code ignored;
  return GetModuleHandleW(name.c_str()) != nullptr || fs::exists(system / name, ignored) ||
         name.starts_with(L"api-ms-") || name.starts_with(L"ext-ms-");
}

/// The first library that `plugin` needs, itself or through others, and that is nowhere.
std::string missing_library(const fs::path& plugin) {
  const std::array folders{plugin.parent_path(), own_folder()};
  std::set<std::string> seen;
  for (std::vector<std::string> names = imports_of(plugin); !names.empty();) {
    const std::string name = names.back();
    const std::wstring wide = to_utf16(name);
    names.pop_back();
    if (!seen.insert(name).second || is_provided(wide)) {
      continue;
    }
    const auto folder = std::ranges::find_if(folders, [&](const fs::path& candidate) {
      std::error_code ignored;
      return fs::exists(candidate / wide, ignored);
    });
    if (folder == folders.end()) {
      return name;
    }
    std::ranges::copy(imports_of(*folder / wide), std::back_inserter(names));
  }
  return "a library";
}

std::string load_error(const fs::path& file, int error) {
  switch (error) {
    case ERROR_MOD_NOT_FOUND:
      return "it needs " + missing_library(file) + ", which was not found";
    case ERROR_PROC_NOT_FOUND:
      return "it cannot be loaded: a library that it needs lacks one of the functions it calls";
    case ERROR_NOACCESS:  // The loader itself catches a crash in a constructor.
      return "it crashed (access violation) while loading";
    default:
      return "it cannot be loaded: " + std::system_category().message(error);
  }
}

}  // namespace

// A program may ship this library in a folder of its own. What lies above that is not Tenon's.
fs::path install_folder() {
  const fs::path folder = own_folder();
  const bool is_prefix = lstrcmpiW(folder.filename().c_str(), L"bin") == 0;
  return (is_prefix ? folder.parent_path() / "lib" : folder) / "tenon";
}

// A program finds the C++ library beside itself.
fs::path probe_program() { return own_folder() / "tenon-probe.exe"; }

void* load_function(const fs::path& file, const char* name) {
  const Loading loading;
  const fs::path whole = file.lexically_normal();  // The search wants backslashes.
  std::error_code error;
  const boost::dll::shared_library library(
      whole, static_cast<boost::dll::load_mode::type>(Loading::search), error);
  if (error) {
    throw PluginError(load_error(whole, error.value()));
  }
  pin(library.native());
  return library.has(name) ? reinterpret_cast<void*>(&library.get<void()>(name)) : nullptr;
}

bool is_mapped(const void* address) {
  MEMORY_BASIC_INFORMATION region{};
  return VirtualQuery(address, &region, sizeof region) != 0 && region.State == MEM_COMMIT &&
         (region.Protect & PAGE_NOACCESS) == 0;
}

}  // namespace tenon::platform
