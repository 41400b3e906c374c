// The one function of the library that holds glslang.
#pragma once

#include <tenon/plugin.h>

#include <cstdint>
#include <string>
#include <vector>

/// Compiles a compute shader for Vulkan 1.1 or 1.2. False, with glslang's messages in `log`, if it
/// does not compile. Any thread may call it.
extern "C" TENON_PLUGIN_EXPORT bool tenon_compile_glsl(const char* source, bool for_vulkan_1_2,
                                                       std::vector<std::uint32_t>& spirv,
                                                       std::string& log);
