// Shared libraries: this one, and those that are loaded.
#pragma once

#include <filesystem>
#include <string>

namespace tenon::platform {

/// The folder lib/tenon of this library's install, which holds plugins/ and global.yaml.
std::filesystem::path install_folder();

/// The helper that tries a new plugin.
std::filesystem::path probe_program();

/// Why a file is not a whole library for this machine; empty if it is. Runs none of its code.
std::string library_defect(const std::filesystem::path& file);

/// Loads a library for good, with local symbols, and finds a function in it. Null if there is no
/// such symbol. Throws PluginError if the system refuses the file.
void* load_function(const std::filesystem::path& file, const char* name);

/// False if reading at `address` is sure to crash.
bool is_mapped(const void* address);

}  // namespace tenon::platform
