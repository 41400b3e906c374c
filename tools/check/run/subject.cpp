#include "run/subject.hpp"

#include <algorithm>
#include <cctype>
#include <cstdio>
#include <tenon/backend.hpp>

#include "contract/inspector.hpp"
#include "platform/library.hpp"
#include "plugins/table.hpp"
#include "support/errors.hpp"

namespace tenon::check {
namespace {

namespace fs = std::filesystem;

/// No backend's name has a dot or a separator.
bool is_file(const std::string& target) {
  return target.find_first_of("./\\") != std::string::npos;
}

Config with_params(Config config, const Request& request) {
  for (const std::string& param : request.params) {
    const std::size_t equals = param.find('=');
    config.set("plugins.backend.params." + param.substr(0, equals), param.substr(equals + 1),
               "flag --param");
  }
  return config;
}

[[noreturn]] void refuse(const std::string& file, std::string_view reason) {
  core::fail<PluginError>("check: {} is not a usable plugin: {}", file, reason);
}

std::string installed_file(Config config, const std::string& target) {
  config.set("plugins.backend.name", target, "check");
  const Runtime runtime(config);
  const std::string name = runtime.backend(target).backend_name();
  for (const PluginInfo& plugin : runtime.plugins()) {
    if (plugin.name == name && plugin.status == PluginStatus::ready && !plugin.path.empty()) {
      return plugin.path;
    }
  }
  core::fail<PluginError>("check: expected a plugin, got {}, which plugins are compared with",
                          name);
}

tenon_plugin load(const fs::path& file) {
  try {
    const std::string defect =
        fs::is_regular_file(file) ? platform::library_defect(file) : "there is no such file";
    if (!defect.empty()) {
      throw PluginError(defect);
    }
    return core::load_table(fs::absolute(file));
  } catch (const PluginError& error) {
    refuse(file.string(), error.what());
  }
}

/// There is only one plugin in it, so settings that concern others would be errors.
Config strict_config(const Config& given, const tenon_plugin& table, const Request& request) {
  Config config;
  config.builtin_plugin_folder = false;
  config.fallback_backends = {};
  config.on_fallback = FallbackPolicy::error;
  config.cache_dir = given.cache_dir;
  config.fusion = given.fusion;
  for (const char* key : {"threads", "device", "memory_limit"}) {
    if (given.params.contains(key)) {
      config.params[key] = given.params.at(key);
    }
  }
  for (const auto* key = table.param_names; key != nullptr && *key != nullptr; ++key) {
    if (given.params.contains(*key)) {
      config.params[*key] = given.params.at(*key);
    }
  }
  return with_params(config, request);
}

/// A GPU's validation layers speak through the log.
void hear(LogLevel level, std::string_view message) {
  if (level == LogLevel::error) {
    Inspector::instance().note_breach(fmt::format("it logged an error: {}", message));
  } else if (level == LogLevel::warning) {
    fmt::print(stderr, "tenon: warning: {}\n", message);
  }
}

}  // namespace

Location find_subject(const Request& request, const Config& config) {
  std::string target = request.target.empty() ? config.backend : request.target;
  if (target == "auto") {
    target = Runtime(config).backend().backend_name();
  }
  if (is_file(target)) {
    return {target, ""};
  }
  return {installed_file(with_params(config, request), target),
          target.substr(std::min(target.find(':'), target.size()))};
}

Subject open_subject(const Location& location, const Request& request, Config config) {
  Inspector& inspector = Inspector::instance();
  const tenon_plugin table = load(location.path);
  config = strict_config(config, table, request);
  config.linked_plugins = {inspector.wrap(table)};
  config.backend = table.backend_name + location.device;
  config.log = hear;
  const Runtime runtime(config);
  const Backend backend = runtime.backend(config.backend);
  inspector.device().declared =
      core::read_declaration(backend.capabilities().json.c_str(), table, backend.device());

  Config plain;
  plain.builtin_plugin_folder = false;
  plain.backend = "reference";
  return {backend.backend_name(), location.path, runtime, Runtime(plain)};
}

}  // namespace tenon::check
