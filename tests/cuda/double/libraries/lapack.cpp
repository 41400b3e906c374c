#include "libraries/lapack.hpp"

#include <dlfcn.h>

#include <algorithm>

namespace cuda_double {
namespace {

void* load_openblas() {
  void* library = dlopen("libopenblas.so.0", RTLD_NOW | RTLD_LOCAL);
  require(library != nullptr, "OpenBLAS is installed, as the double needs");
  reinterpret_cast<void (*)(int)>(dlsym(library, "openblas_set_num_threads"))(1);
  return library;
}

}  // namespace

void* find_routine(cudaDataType type, const std::string& name) {
  static void* const library = load_openblas();
  const char* letters = is_complex(type) ? "cz" : "sd";
  const bool is_double = type == CUDA_R_64F || type == CUDA_C_64F;
  return dlsym(library, (letters[is_double ? 1 : 0] + name + "_").c_str());
}

Borrowed::Borrowed(const Argument& a) {
  if (a.pointer != nullptr) {
    const std::size_t bytes = (a.rows + ((a.columns - 1) * a.leading)) * size_of(a.type);
    original_ = {resolve(a.pointer, bytes, size_of(a.type)), bytes};
    copy_.assign(original_.begin(), original_.end());
    copy_.resize(bytes + ((a.leading + 8) * size_of(a.type)));
  }
}

Borrowed::~Borrowed() { std::copy_n(copy_.begin(), original_.size(), original_.begin()); }

}  // namespace cuda_double
