// `tenon config`: each value in force, and where it came from.
#include <iostream>
#include <nlohmann/json.hpp>
#include <tenon/runtime.hpp>

#include "commands.hpp"
#include "output.hpp"
#include "support/text.hpp"

namespace tenon::command {

Config load_config(const Options& options) {
  Config config = Config::load(options.config_file);
  if (options.backend) {
    // Quoted, so that the name is not read as YAML.
    config.set("plugins.backend.name", json_text(*options.backend), "flag --backend");
  }
  return config;
}

void run_config(const Options& options) {
  // Only a runtime knows the plugins, and so can check the names of backends and their params.
  const Runtime runtime(load_config(options));
  const Config& config = runtime.config();
  if (options.json) {
    Json settings = Json::array();
    for (const Setting& setting : config.settings()) {
      settings.push_back(
          {{"key", setting.key}, {"value", parse_json(setting.value)}, {"origin", setting.origin}});
    }
    print_json(
        {{"file", config.file.empty() ? Json() : Json(config.file)}, {"settings", settings}});
    return;
  }
  std::vector<Row> rows{{"key", "value", "from"}};
  for (const Setting& setting : config.settings()) {
    rows.push_back({setting.key, setting.value, setting.origin});
  }
  std::cout << "file: " << (config.file.empty() ? "none was found" : core::printable(config.file))
            << "\n\n"
            << table(rows);
}

}  // namespace tenon::command
