// What the driver says of a device, without starting a context on it.
#pragma once

#include <cstddef>
#include <string>

#include "driver/api.hpp"

namespace tenon::cuda {

struct Traits {
  /// Throws TENON_UNAVAILABLE if there is no such device, or it is too old.
  explicit Traits(int index);

  [[nodiscard]] int attribute(CUdevice_attribute which) const;
  /// As members of the capabilities.
  [[nodiscard]] std::string describe() const;

  CUdevice device = 0;
  std::string name;
  int architecture = 0;  ///< 90 for compute capability 9.0.
};

}  // namespace tenon::cuda
