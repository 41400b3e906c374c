// Rounding sizes up to whole steps.
#pragma once

#include <cstdint>

namespace tenon::cpu {

constexpr std::int64_t divide_up(std::int64_t size, std::int64_t step) {
  return (size + step - 1) / step;
}

constexpr std::int64_t round_up(std::int64_t size, std::int64_t step) {
  return divide_up(size, step) * step;
}

}  // namespace tenon::cpu
