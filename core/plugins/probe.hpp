// The trial of a plugin file in a child process, and the cache of those that passed.
#pragma once

#include <filesystem>
#include <tenon/config.hpp>

namespace tenon::core {

/// Throws PluginError with the reason if `file` fails. Where no child can be started, logs that and
/// lets the file pass.
void probe(const std::filesystem::path& file, const Config& config);

}  // namespace tenon::core
