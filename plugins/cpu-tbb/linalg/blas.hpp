// The way to the private OpenBLAS library.
#pragma once

#include "openblas/routines.hpp"

namespace tenon::cpu {

/// Opens the library at first need, and declines the call if that fails. So a kernel that will
/// need it calls this before it writes anything.
const Blas& require_blas();

template <class T>
const BlasRoutines<T>& blas() {
  return std::get<BlasRoutines<T>>(require_blas());
}

}  // namespace tenon::cpu
