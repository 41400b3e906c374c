// Applies a YAML tree to a Config: Tenon's keys, and the forms that QPhase gives `backend`.
#pragma once

#include <filesystem>
#include <string>
#include <tenon/config.hpp>

#include "config/yaml.hpp"

namespace tenon::core {

struct ReadOptions {
  YamlSource source;
  std::filesystem::path folder;  ///< What relative plugin folders start from.
  bool may_add_folders = true;
  /// Whether the text is a whole document, where other programs' sections and empty values are
  /// passed over. In a single setting both are errors.
  bool is_document = true;
};

/// Throws ConfigError, and may then have changed `config`.
void read_config(const YamlNode& root, const ReadOptions& options, Config& config);

/// `path` with a leading "~" expanded, made absolute from `base` or else the working directory.
std::string resolve_folder(const std::filesystem::path& path, const std::filesystem::path& base);

}  // namespace tenon::core
