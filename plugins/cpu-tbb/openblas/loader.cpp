// The plugin's side: it opens the library.
#include <dlfcn.h>

#include <cstdlib>
#include <memory>
#include <string>
#include <tenon/plugin/guard.hpp>

#include "linalg/blas.hpp"

namespace tenon::cpu {
namespace {

struct Library {
  const Blas* routines = nullptr;
  std::string problem;
};

/// In the folder above the plugin's own, wherever a link to the plugin may have been put.
std::string library_path() {
  Dl_info plugin{};
  if (dladdr(reinterpret_cast<void*>(&library_path), &plugin) == 0) {
    return {};
  }
  const std::unique_ptr<char, void (*)(void*)> real(realpath(plugin.dli_fname, nullptr), std::free);
  if (!real) {
    return {};
  }
  const std::string file = real.get();
  return file.substr(0, file.rfind('/')) + "/../" TENON_OPENBLAS_FILE;
}

/// Like the plugin itself, the library is never unloaded.
Library open_library() {
  const std::string path = library_path();
  if (path.empty()) {
    return {nullptr, "the plugin's own file is gone"};
  }
  void* handle = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* entry = handle != nullptr ? dlsym(handle, "tenon_openblas_routines") : nullptr;
  if (entry == nullptr) {
    return {nullptr, dlerror()};
  }
  if (const Blas* routines = reinterpret_cast<decltype(&tenon_openblas_routines)>(entry)()) {
    return {routines, {}};
  }
  return {nullptr, path + ": expected the pthread flavour of OpenBLAS"};
}

}  // namespace

const Blas& require_blas() {
  static const Library library = open_library();
  if (library.routines == nullptr) {
    plugin::decline("cannot load OpenBLAS: " + library.problem);
  }
  return *library.routines;
}

}  // namespace tenon::cpu
