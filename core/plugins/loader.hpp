// Finds and loads the files in the plugin folders.
#pragma once

#include <tenon/plugin.h>

#include <span>
#include <string>
#include <tenon/config.hpp>
#include <vector>

namespace tenon::core {

struct PluginFile {
  std::string name;       ///< The table's, in lower case; the file's stem if it has none.
  std::string path;       ///< Absolute; empty for a table that is linked in.
  std::string rejection;  ///< Why it cannot be used. Empty if it can.
  tenon_plugin table{};   ///< Checked, and of this host's size: what an older plugin lacks is null.
};

// For both, `config.log` is set.

/// The tables that the program has given. Throws ConfigError for a bad one.
std::vector<PluginFile> linked_plugins(const Config& config);

/// `plugins`, and then every other library in the configured folders, in search order. A bad file
/// is listed, never thrown.
std::vector<PluginFile> load_plugins(const Config& config, std::vector<PluginFile> plugins = {});

/// A table's `named_ops`.
inline std::span<const tenon_named_op* const> named_ops(const tenon_plugin& table) {
  std::size_t count = 0;
  while (table.named_ops != nullptr && table.named_ops[count] != nullptr) {
    ++count;
  }
  return {table.named_ops, count};
}

}  // namespace tenon::core
