// Kernel source that the build has put into the plugin.
#pragma once

#include <span>
#include <string_view>

namespace tenon::gpu {

struct EmbeddedFile {
  std::string_view name;
  std::string_view text;
};

/// Those of kernels/, and of kernels/library/.
std::span<const EmbeddedFile> kernel_files();
std::span<const EmbeddedFile> library_files();

/// Throws if there is no such file.
std::string_view text_of(std::span<const EmbeddedFile> files, std::string_view name);

}  // namespace tenon::gpu
