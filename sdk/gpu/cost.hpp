// Rough costs, by which work is cut into dispatches and submissions that no watchdog will stop. The
// unit is one float32 operation, on a slow integrated GPU.
#pragma once

#include <algorithm>
#include <cstdint>
#include <tenon/dtype.hpp>

namespace tenon::gpu::cost {

/// Loading or storing one element, with its address.
constexpr double access(DType dtype) { return 20 + (5 * static_cast<double>(itemsize(dtype))); }

/// An addition or a multiplication.
constexpr double arithmetic(DType dtype) {
  return (itemsize(part_dtype(dtype)) == 8 ? 16.0 : 1.0) * (is_complex(dtype) ? 4 : 1);
}

/// A division, or a function such as exp.
constexpr double function(DType dtype) { return 80 * arithmetic(dtype); }

/// Dispatches run one after another, so each needs about this many groups to fill a large card.
constexpr std::int64_t groups_to_fill = 512;

/// How many steps that each cost `step` fit in `work`, within bounds.
constexpr std::int64_t steps_within(double work, double step, std::int64_t fewest,
                                    std::int64_t most) {
  return static_cast<std::int64_t>(
      std::clamp(work / step, static_cast<double>(fewest), static_cast<double>(most)));
}

}  // namespace tenon::gpu::cost
