// Opening and naming files.
#pragma once

#include <cstdio>
#include <filesystem>
#include <random>
#include <string>

namespace tenon::platform {

/// As fopen with "rb", which on Windows would misread a name in UTF-8. Null, with errno, on
/// failure.
std::FILE* open_to_read(const std::filesystem::path& file);

/// A name in the same folder that no file is likely to have.
inline std::filesystem::path temporary_beside(const std::filesystem::path& target) {
  std::random_device entropy;
  return target.parent_path() /
         (".tenon-" + std::to_string(entropy()) + std::to_string(entropy()) + ".tmp");
}

}  // namespace tenon::platform
