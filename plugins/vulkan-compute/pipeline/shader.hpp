// The GLSL for a launch.
#pragma once

#include <string>

#include "driver/traits.hpp"
#include "gpu/launch.hpp"

namespace tenon::vulkan {

/// How a shader gets its arguments.
struct Interface {
  Interface(const gpu::Launch& launch, const Traits& traits);

  /// An operand is beyond the range of a descriptor. Each one's address then follows the words.
  bool by_address;
  std::uint32_t word_count;
  std::uint32_t buffer_count;  ///< Storage buffers, from binding 0 on.
  bool pushes_words;           ///< Otherwise they are a uniform buffer, at the next binding.
};

std::string write_shader(const gpu::Launch& launch, const Traits& traits);

}  // namespace tenon::vulkan
