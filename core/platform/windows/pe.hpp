// Reading a library's headers without loading it.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace tenon::platform {

/// The libraries that `file` needs in order to load, as far as they can be read.
std::vector<std::string> imports_of(const std::filesystem::path& file);

}  // namespace tenon::platform
