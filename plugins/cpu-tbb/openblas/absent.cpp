// In place of loader.cpp, in a build that has no OpenBLAS.
#include <tenon/plugin/guard.hpp>

#include "linalg/blas.hpp"

namespace tenon::cpu {

const Blas& require_blas() { plugin::decline("this build has no OpenBLAS"); }

}  // namespace tenon::cpu
