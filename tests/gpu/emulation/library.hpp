// The kernel library's ops on the CPU, with the liberties that a driver may take.
#pragma once

#include <array>
#include <span>
#include <string_view>

namespace tenon::emulation {

struct Device {
  std::string_view name;
  bool is_cuda = false;
  bool fuses = false;
  /// Quotients are off by up to 2.5 ULP and roots by 3, of a float32 even for doubles.
  bool estimates = false;
  bool flushes = false;
};

/// The one that the functions below imitate, but for flushing, which the caller sets up.
inline Device device;

/// A real number has 0 as its second part.
template <class Real>
using Parts = std::array<Real, 2>;

template <class Real>
struct Function {
  std::string_view name;  ///< As in the library: real_sin, complex_sin.
  bool is_cuda;
  Parts<Real> (*call)(Parts<Real> x, Parts<Real> y);
};

template <class Real>
std::span<const Function<Real>> functions();

}  // namespace tenon::emulation
