// Where settings come from: the search for the file, the environment, and text from code.
#include <fmt/core.h>

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <tenon/config.hpp>
#include <tenon/error.hpp>
#include <utility>

#include "config/reader.hpp"
#include "config/settings.hpp"
#include "config/spelling.hpp"
#include "config/values.hpp"
#include "config/yaml.hpp"
#include "platform/environment.hpp"
#include "platform/library.hpp"

namespace tenon {
namespace {

namespace fs = std::filesystem;

constexpr const char* file_name = "global.yaml";
constexpr int most_key_parts = 4;

/// Reads one byte past the limit, for the parser to refuse.
std::string read_text(const fs::path& file, std::string_view named_by) {
  std::ifstream stream(file, std::ios::binary);
  std::string text;
  std::array<char, 4096> chunk{};
  while (stream && text.size() <= core::largest_yaml) {
    stream.read(chunk.data(), chunk.size());
    text.append(chunk.data(), stream.gcount());
  }
  if (!stream.is_open() || stream.bad()) {
    const std::string reason = std::generic_category().message(errno);
    throw ConfigError(fmt::format("cannot read the configuration file '{}'{}: {}", file.string(),
                                  named_by, reason));
  }
  return text;
}

void read_file(Config& config, const fs::path& path, bool trusted, std::string_view named_by = "") {
  const std::string text = read_text(path, named_by);
  std::error_code ignored;
  const fs::path file = fs::absolute(path, ignored);
  config.file = file.string();
  const core::ReadOptions options{
      .source = {config.file}, .folder = file.parent_path(), .may_add_folders = trusted};
  core::read_config(core::parse_yaml(text, options.source), options, config);
}

void read_first_file(Config& config) {
  std::error_code ignored;
  const fs::path here = fs::current_path(ignored);
  const fs::path user = platform::user_config_folder();
  const fs::path install = platform::install_folder();
  for (const fs::path& folder : {here, user, install}) {
    if (!folder.empty() && fs::is_regular_file(folder / file_name, ignored)) {
      const bool trusted =
          fs::equivalent(folder, user, ignored) || fs::equivalent(folder, install, ignored);
      read_file(config, folder / file_name, trusted);
      return;
    }
  }
}

/// The variable's folders go before the file's, so that its plugins win a clash of names.
void read_plugin_path(Config& config, const std::string& list) {
  std::vector<std::string> folders;
  std::istringstream stream(list);
  for (std::string folder; std::getline(stream, folder, platform::path_list_separator);) {
    if (!folder.empty()) {  // Unlike in PATH, an empty entry is not the working directory.
      folders.push_back(core::resolve_folder(folder, {}));
    }
  }
  std::string origin = "environment TENON_PLUGIN_PATH";
  if (!config.plugin_paths.empty()) {
    origin += ", then " + core::origin_of(config, "plugins.paths");
  }
  config.plugin_paths.insert(config.plugin_paths.begin(), folders.begin(), folders.end());
  core::record_origin(config, "plugins.paths", origin);
}

void read_diagnostics(Config& config) {
  if (const auto topic = platform::environment("TENON_LOG")) {
    if (core::lower_case(core::trim(*topic)) != "routing") {
      throw ConfigError("environment TENON_LOG: expected routing, got " + core::in_quotes(*topic));
    }
    config.log_routing = true;
  }
  config.trace_file = platform::environment("TENON_TRACE").value_or("");
}

void read_environment(Config& config) {
  if (const auto name = platform::environment("TENSOR_BACKEND")) {
    config.backend = "auto";
    config.preferred_backend = core::trim(*name);
    core::record_origin(config, "plugins.backend.name", "environment TENSOR_BACKEND");
    core::record_origin(config, "routing.preferred_backend", "environment TENSOR_BACKEND");
  }
  if (const auto size = platform::environment("SMALL_TENSOR_THRESHOLD")) {
    config.set("routing.small_tensor_threshold", *size, "environment SMALL_TENSOR_THRESHOLD");
  }
  if (const auto list = platform::environment("TENON_PLUGIN_PATH")) {
    read_plugin_path(config, *list);
  }
  const auto cache = platform::environment("TENON_CACHE_DIR");
  config.cache_dir =
      cache ? core::resolve_folder(*cache, {}) : platform::user_cache_folder().string();
  core::record_origin(config, "cache_dir", cache ? "environment TENON_CACHE_DIR" : "default");
}

/// "a.b" and a value, as the document {a: {b: value}}.
core::YamlNode nest(std::string_view key, core::YamlNode value, int parts_left = most_key_parts) {
  const std::size_t dot = parts_left > 1 ? key.find('.') : std::string_view::npos;
  core::YamlNode mapping{.kind = core::YamlNode::Kind::mapping};
  mapping.children.push_back(dot == std::string_view::npos
                                 ? std::move(value)
                                 : nest(key.substr(dot + 1), std::move(value), parts_left - 1));
  mapping.children[0].key = key.substr(0, dot);
  return mapping;
}

}  // namespace

Config Config::load(const std::optional<std::string>& path) {
  Config config;
  if (path) {
    read_file(config, *path, true);
  } else if (const auto named = platform::environment("TENON_CONFIG")) {
    read_file(config, *named, true, ", which TENON_CONFIG names");
  } else {
    read_first_file(config);
  }
  read_environment(config);
  read_diagnostics(config);
  return config;
}

Config Config::parse(std::string_view yaml) {
  Config config;
  const core::ReadOptions options{.source = {"text"}};
  core::read_config(core::parse_yaml(yaml, options.source), options, config);
  return config;
}

void Config::set(std::string_view key, std::string_view yaml, std::string_view origin) {
  const core::ReadOptions options{.source = {.name = std::string(origin), .has_lines = false},
                                  .is_document = false};
  Config changed = *this;
  core::read_config(nest(key, core::parse_yaml(yaml, options.source)), options, changed);
  *this = std::move(changed);
}

}  // namespace tenon
