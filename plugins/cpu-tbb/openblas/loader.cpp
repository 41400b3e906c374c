// The plugin's side: it opens the library, which lies in the folder above the plugin's own.
#include <string>
#include <tenon/plugin/beside.hpp>
#include <tenon/plugin/guard.hpp>

#include "linalg/blas.hpp"

namespace tenon::cpu {
namespace {

struct Library {
  const Blas* routines = nullptr;
  std::string problem;  ///< Counts only without routines.
};

Library open_library() {
  try {
    void* entry = plugin::load_beside("../" TENON_OPENBLAS_FILE, "tenon_openblas_routines");
    return {reinterpret_cast<decltype(&tenon_openblas_routines)>(entry)(),
            TENON_OPENBLAS_FILE ": expected the pthread flavour of OpenBLAS"};
  } catch (const plugin::Failure& failure) {
    return {nullptr, failure.what()};
  }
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
