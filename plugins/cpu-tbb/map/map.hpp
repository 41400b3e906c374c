// The `map` slot: an interpreter that runs each instruction over a cache-sized block at a time.
#pragma once

#include <tenon/plugin.h>

#include "device/device.hpp"

namespace tenon::cpu::map {

inline constexpr int max_instructions = 128;
inline constexpr int max_inputs = 16;

void run(Device& device, const tenon_call& call);

}  // namespace tenon::cpu::map
