#pragma once

#include <tenon/plugin.h>

#include <array>
#include <cstdint>

#include "map/kernels/table.hpp"
#include "map/map.hpp"

namespace tenon::cpu::map {

/// The instructions, and a cast after them.
inline constexpr int max_values = max_instructions + 1;

/// A value that a kernel computes.
struct Step {
  const Operation* operation;
  tenon_op op;
  std::array<std::uint8_t, 3> operands;
  std::uint8_t value;
  std::uint8_t register_number;  ///< The last step has none: it writes where the caller says.
};

}  // namespace tenon::cpu::map
