// Backend names, and the checks of a configuration that need to know the plugins.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tenon/config.hpp>
#include <vector>

namespace tenon::core {

/// A plugin that is installed, whether or not it works.
struct InstalledBackend {
  std::string name;
  std::string device_prefix;
  std::vector<std::string> param_names;
  bool is_rejected = false;  ///< Only the name is known, so that asking for it gives the reason.
};

struct BackendName {
  std::string backend;        ///< A plugin's name, or "auto". It may be one that is not installed.
  std::optional<int> device;  ///< The N of "cuda:N".
};

/// Resolves a name, an alias, a device prefix or "prefix:N", in any case. Tenon's own three plugins
/// are known even when they are not installed. "torch" goes by the configuration's `params.device`,
/// and is "auto" without one. Throws ConfigError with the nearest right spelling.
BackendName resolve_backend(std::string_view text, std::span<const InstalledBackend> installed,
                            const Config& config);

/// Checks every backend name, op name and param in `config`, also those that code has set. Throws
/// ConfigError with the value's origin and the nearest right spelling.
void check_config(const Config& config, std::span<const InstalledBackend> installed,
                  std::span<const std::string_view> op_names);

}  // namespace tenon::core
