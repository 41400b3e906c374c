// A runtime's settings. docs/configuration.md describes each, and global.yaml.
#pragma once

#include <tenon/export.h>
#include <tenon/plugin.h>

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tenon/spare.hpp>
#include <vector>

namespace tenon {

enum class FallbackPolicy { allow, warn, error };
enum class LogLevel { debug, info, warning, error };

/// One value in force, for `tenon config`.
struct Setting {
  std::string key = {};     ///< Such as "routing.on_fallback".
  std::string value = {};   ///< As JSON.
  std::string origin = {};  ///< "default", "FILE:LINE", "environment NAME", "code", ...
  Spare spare = {};
};

/// `Config{}` is the defaults and reads nothing. Fields that code sets after `load` take
/// precedence.
struct TENON_API Config {
  /// The defaults, then a file, then the environment. Without a path the file is TENON_CONFIG, or
  /// else the first global.yaml in the working directory, the user's folder and the install.
  /// Throws ConfigError, with the file, the line and the nearest right spelling.
  static Config load(const std::optional<std::string>& path = {});
  /// The defaults, then this YAML text. The environment is not read.
  static Config parse(std::string_view yaml);

  /// Sets a key as the file spells it, from YAML text: `set("routing.fusion", "false", "flag")`.
  void set(std::string_view key, std::string_view yaml, std::string_view origin = "code");

  /// Every value, and where it came from.
  [[nodiscard]] std::vector<Setting> settings() const;

  // plugins
  std::vector<std::string> plugin_paths =
      {};                             ///< Folders or files, before the install's own folder.
  bool builtin_plugin_folder = true;  ///< Whether that one is searched.
  bool probe = true;
  std::string backend = "auto";
  /// Each value's text, with a list or mapping as JSON. They go to the named backend, or under
  /// `auto` to all; `threads` always goes to all.
  std::map<std::string, std::string> params = {};

  // routing
  std::string preferred_backend = "auto";
  std::vector<std::string> fallback_backends{"cpu-tbb"};
  FallbackPolicy on_fallback = FallbackPolicy::warn;
  std::int64_t small_tensor_threshold = 10'000;
  std::int64_t large_tensor_threshold = 1'000'000;
  std::map<std::string, std::string> operations = {};
  bool fusion = true;

  /// Tables that are linked into the program, and live as long as it. They come before any file.
  std::vector<const tenon_plugin*> linked_plugins = {};
  /// For a shipped product: only `linked_plugins` and `plugin_paths` are loaded, with no trial in a
  /// child process, nothing is cached, and without a `log` nothing is printed. Start from
  /// `Config{}` or `parse`, which read no environment.
  bool sealed = false;

  /// The embedder's own streams, by device ("cuda:0"), which those devices then work on.
  std::map<std::string, void*> native_queues = {};

  /// Logs, at level `info`, where each op ran and why. `load` sets it from TENON_LOG=routing.
  bool log_routing = false;
  /// A timeline for Perfetto is written here. `load` sets it from TENON_TRACE.
  std::string trace_file = {};

  /// Where plugins and the loader may keep files. Empty: nothing is written.
  std::string cache_dir = {};
  /// Receives every message, from any thread, and may not call Tenon. Unset: warnings and errors go
  /// to standard error.
  std::function<void(LogLevel, std::string_view)> log = {};
  /// Called up to five times a second on a thread that is in a long product, convolution or
  /// decomposition on host memory. What it throws ends that call, which then has changed nothing.
  /// It may not call Tenon.
  std::function<void()> check_interrupt = {};

  /// The file that was read, if any.
  std::string file = {};
  /// What was passed over in it. A runtime logs these as warnings.
  std::vector<std::string> warnings = {};
  /// What `load`, `parse` and `set` have set, by key. A field that no longer matches came from
  /// code.
  std::map<std::string, Setting> origins = {};
  Spare spare = {};
};

}  // namespace tenon
