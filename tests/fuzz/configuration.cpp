// YAML is refused with a ConfigError, or gives settings that can be shown and set again.
#include <nlohmann/json.hpp>
#include <tenon/error.hpp>
#include <tenon/runtime.hpp>

#include "checks.hpp"
#include "targets.hpp"

namespace tenon::fuzz {

void configuration(std::string_view input) {
  std::optional<Config> config = unless_refused<ConfigError>([&] { return Config::parse(input); });
  if (!config) {
    return;
  }
  for (const std::string& warning : config->warnings) {
    require_text(warning);
  }
  for (const Setting& setting : config->settings()) {
    if (setting.origin == "default") {
      continue;
    }
    require_text(setting.key + setting.value + setting.origin);
    require(nlohmann::json::accept('[' + setting.value + ']'), "a value is JSON", setting.value);
    if (setting.key.starts_with("routing.") && !setting.key.starts_with("routing.operations")) {
      Config again;
      again.set(setting.key, setting.value);
      require(again.origins.at(setting.key).value == setting.value, "a value reads as it is shown",
              setting.value);
    }
  }
  // A runtime judges the names. It is to load nothing that the input points to.
  config->plugin_paths.clear();
  config->sealed = true;
  unless_refused<ConfigError>([&] { return Runtime(*config); });
}

}  // namespace tenon::fuzz
