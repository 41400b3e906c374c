#pragma once

#include <tenon/plugin.h>

#include "device/device.hpp"

namespace tenon::cpu::map {

/// Runs a program that ends in a reduction. The order in which values are combined depends on
/// their shape and dtype alone: not on the program, the strides or the threads.
void reduce(Device& device, const tenon_call& call);

}  // namespace tenon::cpu::map
