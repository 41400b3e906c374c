// For plugins in C++ on POSIX: a library of the plugin's own that it opens only at first need.
#pragma once

#include <dlfcn.h>

#include <cstdlib>
#include <memory>
#include <string>
#include <tenon/plugin/guard.hpp>

namespace tenon::plugin {

/// Loads a library for good and finds a symbol in it, or throws. The path starts at the folder of
/// the plugin's own file, wherever a link to that may have been put.
static inline void* load_beside(const std::string& relative_path, const char* symbol) {
  Dl_info self{};
  dladdr(reinterpret_cast<void*>(&load_beside), &self);
  const std::unique_ptr<char, void (*)(void*)> real(realpath(self.dli_fname, nullptr), std::free);
  if (real == nullptr) {
    throw Failure(TENON_FAILED, "the plugin's own file is gone");
  }
  const std::string file = real.get();
  const std::string path = file.substr(0, file.rfind('/') + 1) + relative_path;
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* found = library != nullptr ? dlsym(library, symbol) : nullptr;
  if (found == nullptr) {
    throw Failure(TENON_FAILED, dlerror());
  }
  return found;
}

}  // namespace tenon::plugin
