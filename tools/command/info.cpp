// `tenon info`: each plugin, its devices and what they can do, or why it is unusable.
#include <iostream>
#include <nlohmann/json.hpp>
#include <tenon/runtime.hpp>

#include "commands.hpp"
#include "output.hpp"
#include "support/text.hpp"

namespace tenon::command {
namespace {

std::string plain_text(const Json& value) {
  return value.is_string() ? value.get<std::string>() : json_text(value);
}

/// A row for each value, with dotted keys for nested ones and more rows for a long list.
void add_rows(std::vector<Row>& rows, const std::string& key, const Json& value) {
  constexpr std::size_t width = 68;
  if (value.is_object()) {
    for (const auto& item : value.items()) {
      add_rows(rows, key + (key.empty() ? "" : ".") + item.key(), item.value());
    }
    return;
  }
  if (!value.is_array() || value.empty()) {
    rows.push_back({key, value.is_array() ? "none" : plain_text(value)});
    return;
  }
  rows.push_back({key, ""});
  for (const Json& item : value) {
    const std::string word = plain_text(item);
    if (rows.back()[1].size() + word.size() > width) {
      rows.push_back({"", ""});
    }
    rows.back()[1] += word + ' ';
  }
}

std::string to_text(const PluginInfo& plugin) {
  std::string text = core::printable(plugin.name.empty() ? plugin.path : plugin.name) + ": " +
                     name(plugin.status) + '\n';
  std::vector<Row> facts{{"reason", plugin.reason},
                         {"about", plugin.description},
                         {"file", plugin.path.empty() ? "built in" : plugin.path}};
  if (plugin.status != PluginStatus::rejected && !plugin.path.empty()) {
    facts.push_back({"priority", std::to_string(plugin.priority)});
  }
  for (const std::string& op : plugin.named_ops) {
    facts.push_back({"own op", op});
  }
  std::erase_if(facts, [](const Row& row) { return row[1].empty(); });
  text += table(facts, "  ");
  for (const DeviceInfo& device : plugin.devices) {
    Json capabilities = parse_json(device.capabilities.json);
    capabilities.erase("device");
    std::vector<Row> rows;
    add_rows(rows, "", capabilities);
    text += "  device " + device.name + '\n' + table(rows, "    ");
  }
  return text;
}

}  // namespace

void run_info(const Options& options) {
  const std::vector<PluginInfo> plugins = Runtime(load_config(options)).plugins();
  if (options.json) {
    print_json({{"version", version()}, {"plugins", parse_json(to_json(plugins))["plugins"]}});
    return;
  }
  std::cout << "Tenon " << version() << "\n";
  for (const PluginInfo& plugin : plugins) {
    std::cout << '\n' << to_text(plugin);
  }
}

}  // namespace tenon::command
