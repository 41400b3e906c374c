// lgamma for kernels that run on several threads.
#pragma once

#include <cmath>
#include <concepts>

namespace tenon::plugin {

/// std::lgamma, computed in double. On POSIX that one also stores a sign in a global, which is a
/// data race. A C library that has no such global has no lgamma_r either.
template <std::floating_point T>
T log_gamma(T x) {
  if constexpr (requires(int sign) { lgamma_r(x, &sign); }) {
    int sign = 0;
    return static_cast<T>(lgamma_r(x, &sign));
  } else {
    return static_cast<T>(std::lgamma(static_cast<double>(x)));
  }
}

}  // namespace tenon::plugin
