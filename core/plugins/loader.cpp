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
  std::vector<fs::path> files;
  std::error_code error;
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

tenon_plugin checked_table(const fs::path& file, const Config& config) {
  if (const std::string defect = file_defect(file); !defect.empty()) {
    throw PluginError(defect);
  }
  if (config.probe) {
    probe(file, config);
  }
  return load_table(file);
}

PluginFile load_file(const fs::path& file, const Config& config,
                     const std::vector<PluginFile>& earlier) {
  PluginFile plugin{.name = lower_case(file.stem().string()), .path = file.string()};
  try {
    const tenon_plugin table = checked_table(file, config);
    const std::string name = lower_case(table.backend_name);
    if (name == "auto" || name == "reference") {
      throw PluginError(fmt::format("the name '{}' is reserved", name));
    }
    plugin.name = name;
    for (const PluginFile& other : earlier) {
      if (other.name == name && other.rejection.empty()) {
        throw PluginError(fmt::format("duplicate name '{}': {} comes first and is used instead",
                                      name, other.path));
      }
    }
    plugin.table = table;
  } catch (const PluginError& error) {
    plugin.rejection = error.what();
    config.log(LogLevel::info, fmt::format("{} is skipped: {}", plugin.path, plugin.rejection));
  }
  return plugin;
}

}  // namespace

std::vector<PluginFile> load_plugins(const Config& config) {
  std::vector<PluginFile> plugins;
  for (const fs::path& folder : plugin_folders(config)) {
    for (const fs::path& file : libraries_in(folder, config)) {
      plugins.push_back(load_file(file, config, plugins));
    }
  }
  return plugins;
}

}  // namespace tenon::core
