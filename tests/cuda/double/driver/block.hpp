// One block of a kernel, whose threads take turns on fibres.
#pragma once

#include "image.hpp"

namespace cuda_double {

/// A warp runs as far ahead of the next as barriers allow, and `is_backwards` picks which goes
/// first, so a missing barrier gives a wrong value. Shared memory starts as garbage.
void run_block(Module& module, const void* parameter, unsigned threads, bool is_backwards);

}  // namespace cuda_double
