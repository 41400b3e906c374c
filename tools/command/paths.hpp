// Where the command lies, and paths as a user would type them.
#pragma once

#include <filesystem>
#include <string>

namespace tenon::command {

/// The running program. `invoked_as` is argv[0].
std::filesystem::path program_path(const std::string& invoked_as);

/// The folder that holds bin/, include/, lib/ and share/.
std::filesystem::path prefix_of(const std::filesystem::path& program);

/// In double quotes if it needs them, which a shell and CMake read alike.
std::string as_word(const std::string& text);

/// The same, and relative if it is under the working directory.
std::string as_typed(const std::filesystem::path& path);

}  // namespace tenon::command
