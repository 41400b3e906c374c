// Loads one library into this process and checks the table that it gives.
#pragma once

#include <tenon/plugin.h>

#include <filesystem>

namespace tenon::core {

/// A copy of this host's size: what an older plugin lacks is null. Throws PluginError with the
/// reason.
tenon_plugin load_table(const std::filesystem::path& file);

/// The same for a table that is already in this process.
tenon_plugin checked_table(const tenon_plugin* given);

}  // namespace tenon::core
