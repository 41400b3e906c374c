// Files that appear whole or not at all.
#pragma once

#include <filesystem>
#include <initializer_list>
#include <string_view>

namespace tenon::core {

/// Writes the parts, one after another, to a temporary file that then takes the place of `path`.
/// An older file's permissions are kept, and a symbolic link stays and has its target replaced. A
/// pipe or a device is written to directly. Throws std::system_error, and leaves nothing behind.
void write_atomically(const std::filesystem::path& path,
                      std::initializer_list<std::string_view> parts);

}  // namespace tenon::core
