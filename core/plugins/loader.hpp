// Finds and loads the files in the plugin folders.
#pragma once

#include <tenon/plugin.h>

#include <string>
#include <tenon/config.hpp>
#include <vector>

namespace tenon::core {

struct PluginFile {
  std::string name;       ///< The table's, in lower case; the file's stem if it has none.
  std::string path;       ///< Absolute.
  std::string rejection;  ///< Why it cannot be used. Empty if it can.
  tenon_plugin table{};   ///< Checked, and of this host's size: what an older plugin lacks is null.
};

/// Every library in the configured folders, in search order. A bad file is listed, never thrown.
/// `config.log` is set.
std::vector<PluginFile> load_plugins(const Config& config);

}  // namespace tenon::core
