#include "plugins/loader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <tenon/error.hpp>

#include "config/spelling.hpp"
#include "platform/library.hpp"
#include "plugins/probe.hpp"
#include "plugins/table.hpp"

namespace tenon::core {
namespace {

namespace fs = std::filesystem;

/// Absolute, and each only once.
std::vector<fs::path> plugin_folders(const Config& config) {
  std::vector<fs::path> folders;
  const auto add = [&](const fs::path& given, LogLevel if_missing) {
    std::error_code error;
    const fs::path folder = fs::canonical(given, error);
    if (error) {
      config.log(if_missing, fmt::format("the plugin folder '{}' is skipped: {}", given.string(),
                                         error.message()));
    } else if (std::ranges::find(folders, folder) == folders.end()) {
      folders.push_back(folder);
    }
  };
  for (const std::string& path : config.plugin_paths) {
    add(path, LogLevel::warning);
  }
  if (config.builtin_plugin_folder) {
    add(platform::install_folder() / "plugins", LogLevel::info);
  }
  return folders;
}

// Another system's library is listed too, so that whoever put it there learns why it is not used.
bool is_named_like_library(const fs::path& file) {
  const std::string suffix = lower_case(file.extension().string());
  const bool hidden = file.filename().string().starts_with('.');
  return !hidden && (suffix == ".so" || suffix == ".dll" || suffix == ".dylib");
}

std::vector<fs::path> libraries_in(const fs::path& folder, const Config& config) {
  std::error_code error;
  if (is_named_like_library(folder) && fs::is_regular_file(folder, error)) {
    return {folder};
  }
  std::vector<fs::path> files;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator{};
       entry.increment(error)) {
    if (is_named_like_library(entry->path())) {
      files.push_back(entry->path());
    }
  }
  if (error) {
    config.log(LogLevel::warning, fmt::format("the plugin folder '{}' cannot be read: {}",
                                              folder.string(), error.message()));
  }
  std::ranges::sort(files);
  return files;
}

std::string file_defect(const fs::path& file) {
  std::error_code ignored;
  if (fs::is_regular_file(file, ignored)) {
    return platform::library_defect(file);
  }
  if (fs::is_symlink(file, ignored) && !fs::exists(file, ignored)) {
    return "it is a dangling link to " + fs::read_symlink(file, ignored).string();
  }
  return "it is not a regular file";
}

tenon_plugin table_in(const fs::path& file, const Config& config) {
  if (const std::string defect = file_defect(file); !defect.empty()) {
    throw PluginError(defect);
  }
  if (config.probe) {
    probe(file, config);
  }
  return load_table(file);
}

std::string source_of(const PluginFile& plugin) {
  return plugin.path.empty() ? "a linked table" : plugin.path;
}

/// `plugin` with the table that `get_table` gives, or with the reason why it cannot be used.
template <class GetTable>
PluginFile admit(PluginFile plugin, const GetTable& get_table, const Config& config,
                 const std::vector<PluginFile>& earlier) {
  try {
    const tenon_plugin table = get_table();
    const std::string name = lower_case(table.backend_name);
    if (name == "auto" || name == "reference") {
      throw PluginError(fmt::format("the name '{}' is reserved", name));
    }
    plugin.name = name;
    for (const PluginFile& other : earlier) {
      if (other.name == name && other.rejection.empty()) {
        throw PluginError(fmt::format("duplicate name '{}': {} comes first and is used instead",
                                      name, source_of(other)));
      }
    }
    plugin.table = table;
  } catch (const PluginError& error) {
    plugin.rejection = error.what();
    config.log(LogLevel::info,
               fmt::format("{} is skipped: {}", source_of(plugin), plugin.rejection));
  }
  return plugin;
}

}  // namespace

std::vector<PluginFile> load_plugins(const Config& config, std::vector<PluginFile> plugins) {
  for (const fs::path& folder : plugin_folders(config)) {
    for (const fs::path& file : libraries_in(folder, config)) {
      if (std::ranges::count(plugins, file.string(), &PluginFile::path) == 0) {
        PluginFile plugin{.name = lower_case(file.stem().string()), .path = file.string()};
        plugins.push_back(
            admit(std::move(plugin), [&] { return table_in(file, config); }, config, plugins));
      }
    }
  }
  return plugins;
}

std::vector<PluginFile> linked_plugins(const Config& config) {
  std::vector<PluginFile> plugins;
  for (const tenon_plugin* table : config.linked_plugins) {
    plugins.push_back(admit({}, [&] { return checked_table(table); }, config, plugins));
    // A stranger's file may be skipped; a table that the program itself gave may not.
    if (!plugins.back().rejection.empty()) {
      throw ConfigError(
          fmt::format("linked plugin {}: {}", plugins.size() - 1, plugins.back().rejection));
    }
  }
  return plugins;
}

}  // namespace tenon::core
