// Compiled kernels on disk. A cache that is missing, damaged or read-only only costs time.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tenon::gpu {

/// Processes may share a folder. An entry holds its whole key and a checksum, and appears whole or
/// not at all. The oldest entries go when the folder passes 256 MiB.
class DiskCache {
 public:
  /// Null: nothing is kept.
  explicit DiskCache(const char* folder) : folder_(folder != nullptr ? folder : "") {}

  [[nodiscard]] std::optional<std::string> load(std::string_view key) const;
  void store(std::string_view key, std::string_view value);

 private:
  [[nodiscard]] std::string path_of(std::string_view key) const;

  std::string folder_;
  std::size_t stores_ = 0;
};

}  // namespace tenon::gpu
