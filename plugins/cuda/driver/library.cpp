#include "driver/library.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <cstdlib>
#include <tenon/plugin/guard.hpp>

namespace tenon::cuda {
namespace {

/// Empty if the loader would find the file. Under RTLD_NOLOAD it searches, but maps nothing.
std::string look_for(const std::string& file) {
  if (void* loaded = dlopen(file.c_str(), RTLD_LAZY | RTLD_NOLOAD)) {
    dlclose(loaded);
    return {};
  }
  const char* problem = dlerror();
  return problem != nullptr ? problem : "";
}

const char* toolkit_folder() {
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH"}) {
    if (const char* folder = std::getenv(variable); folder != nullptr && folder[0] == '/') {
      return folder;
    }
  }
  return "/usr/local/cuda";
}

}  // namespace

Location::Location(const char* library, const char* stem, int version)
    : title(library), file(fmt::format("lib{}.so.{}", stem, version)), problem(look_for(file)) {
  for (const char* folder : {"lib64", "lib"}) {
    const std::string path = fmt::format("{}/{}/{}", toolkit_folder(), folder, file);
    if (!is_found() && look_for(path).empty()) {
      file = path;
      problem.clear();
    }
  }
}

Library::Library(const std::string& file) : handle_(dlopen(file.c_str(), RTLD_LAZY | RTLD_LOCAL)) {
  if (handle_ == nullptr) {
    throw plugin::Failure(TENON_UNAVAILABLE, dlerror());
  }
}

void* Library::find(const char* name) const {
  void* function = dlsym(handle_, name);
  if (function == nullptr) {
    throw plugin::Failure(TENON_UNAVAILABLE, dlerror());
  }
  return function;
}

}  // namespace tenon::cuda
