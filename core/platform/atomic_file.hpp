// Files that appear whole or not at all.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <initializer_list>
#include <string_view>

namespace tenon::core {

/// A file that is being written.
class Output {
 public:
  virtual ~Output() = default;
  virtual void append(std::string_view bytes) = 0;
  /// False for a pipe or a device.
  [[nodiscard]] virtual bool can_overwrite() const = 0;
  /// Replaces bytes that have been appended.
  virtual void overwrite(std::uint64_t offset, std::string_view bytes) = 0;
};

/// Has `fill` write a temporary file that then takes the place of `path`. An older file's
/// permissions are kept, and a symbolic link stays and has its target replaced. A pipe or a device
/// is written to directly. Throws std::system_error or what `fill` does, and leaves nothing behind.
void write_atomically(const std::filesystem::path& path, const std::function<void(Output&)>& fill);

inline void write_atomically(const std::filesystem::path& path,
                             std::initializer_list<std::string_view> parts) {
  write_atomically(path, [&](Output& output) {
    for (const std::string_view part : parts) {
      output.append(part);
    }
  });
}

/// The same with a file that is open to this user alone, in place of whatever had the name.
void replace_privately(const std::filesystem::path& path, std::string_view content);

}  // namespace tenon::core
