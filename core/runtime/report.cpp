#include <nlohmann/json.hpp>
#include <tenon/report.hpp>

namespace tenon {
namespace {

using Json = nlohmann::ordered_json;

/// A path or a plugin's message need not be UTF-8.
std::string text_of(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace

std::string to_json(const std::vector<PluginInfo>& plugins) {
  Json list = Json::array();
  for (const PluginInfo& plugin : plugins) {
    Json devices = Json::array();
    for (const DeviceInfo& device : plugin.devices) {
      devices.push_back(
          {{"name", device.name}, {"capabilities", Json::parse(device.capabilities.json)}});
    }
    list.push_back({{"name", plugin.name},
                    {"path", plugin.path},
                    {"description", plugin.description},
                    {"priority", plugin.priority},
                    {"status", name(plugin.status)},
                    {"reason", plugin.reason},
                    {"named_ops", plugin.named_ops},
                    {"devices", devices}});
  }
  return text_of({{"plugins", list}});
}

std::string to_json(const Stats& stats) {
  Json json{{"backends", Json::object()}, {"fallbacks", Json::array()}};
  for (const auto& [name, backend] : stats.backends) {
    json["backends"][name] = {{"calls", backend.calls},
                              {"fused_ops", backend.fused_ops},
                              {"fallbacks", backend.fallbacks},
                              {"transfers", backend.transfers},
                              {"transferred_bytes", backend.transferred_bytes},
                              {"allocations", backend.allocations},
                              {"allocated_bytes", backend.allocated_bytes},
                              {"bytes_in_use", backend.bytes_in_use},
                              {"bytes_peak", backend.bytes_peak},
                              {"bytes_pooled", backend.bytes_pooled},
                              {"system_allocations", backend.system_allocations},
                              {"dispatches", backend.dispatches},
                              {"submissions", backend.submissions},
                              {"compilations", backend.compilations},
                              {"kernels", backend.kernels}};
  }
  for (const FallbackStats& fallback : stats.fallbacks) {
    json["fallbacks"].push_back({{"op", fallback.op},
                                 {"backend", fallback.backend},
                                 {"reason", fallback.reason},
                                 {"count", fallback.count}});
  }
  return text_of(json);
}

}  // namespace tenon
