// Calls that are too small, or too plain, to be worth a plan.
#pragma once

#include <tenon/plugin.h>

#include "device/device.hpp"

namespace tenon::cpu::map {

/// Runs a small call of at most one op, on the caller's thread. False for any other.
bool run_directly(Device& device, const tenon_call& call);

/// Copies between views of one shape and dtype, on the caller's thread.
void copy_view(Kernels& kernels, const tenon_view& target, const tenon_view& source);

}  // namespace tenon::cpu::map
