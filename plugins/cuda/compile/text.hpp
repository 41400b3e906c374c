// A launch as CUDA C++.
#pragma once

#include <string>

#include "gpu/launch.hpp"

namespace tenon::cuda {

/// What a profiler shows, such as "tenon_reduce".
std::string kernel_name(const gpu::Launch& launch);

/// The kernel's one parameter is the operands' addresses, then the launch's words.
std::string write_kernel(const gpu::Launch& launch);

}  // namespace tenon::cuda
