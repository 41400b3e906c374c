// The files of a cache, which no other user may read or have written.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace tenon::platform {

/// Nothing if there is no such file. Throws IoError, with the cause alone, unless it is a regular
/// file of at most `most_bytes` that only this user can write. A symbolic link is not followed.
std::optional<std::string> read_private_file(const std::filesystem::path& file,
                                             std::size_t most_bytes);

/// Makes the missing folders, and puts a new file in place of whatever had the name, whole or not
/// at all. What it makes is open to this user alone. Throws std::system_error.
void write_private_file(const std::filesystem::path& file, std::string_view content);

}  // namespace tenon::platform
