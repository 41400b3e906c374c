// From GLSL to SPIR-V with IEEE arithmetic.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "driver/traits.hpp"

namespace tenon::vulkan {

using Spirv = std::vector<std::uint32_t>;

/// Forbids the driver to fuse or reorder any floating-point operation, and asks for all that it can
/// promise of special values, denormals and rounding.
Spirv compile(const std::string& source, const Traits& traits);

/// Differs wherever `compile` would give other code for one source.
std::string compiler_identity(const Traits& traits);

}  // namespace tenon::vulkan
