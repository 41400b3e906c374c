#pragma once

#include <tenon/plugin.h>

#include "device/device.hpp"

namespace tenon::cpu::map {

/// Runs a program that ends in a reduction. The result's bits depend on the values, their shape
/// and their dtype alone: not on the program that gave them, the strides or the threads.
void reduce(Device& device, const tenon_call& call);

}  // namespace tenon::cpu::map
