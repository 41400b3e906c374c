// One pass of a reduction.
#pragma once

#include <tenon/plugin.h>

#include <tenon/dtype.hpp>

#include "device/device.hpp"

namespace tenon::cpu::map {

/// The dtype in which a program's values are combined.
DType accumulator_dtype(const tenon_map_params& params);

/// Whether the order of combining shows in the result.
constexpr bool rounds(tenon_reduction reduction, DType dtype) {
  return (reduction == TENON_REDUCE_SUM || reduction == TENON_REDUCE_PROD) && is_inexact(dtype);
}

/// Along one axis, what rounds follows the pairwise tree, whichever way the memory is walked.
/// Along several, it follows tiles that the shape fixes.
void reduce_in_one_pass(Device& device, const tenon_call& call);

}  // namespace tenon::cpu::map
