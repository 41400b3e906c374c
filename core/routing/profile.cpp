#include "routing/profile.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>
#include <thread>

#include "config/spelling.hpp"
#include "platform/environment.hpp"
#include "platform/private_file.hpp"
#include "routing/load.hpp"
#include "support/errors.hpp"

namespace tenon {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

constexpr int format_version = 1;
constexpr std::size_t most_bytes = 1 << 20;

void expect(bool holds, const char* otherwise) {
  if (!holds) {
    throw IoError(otherwise);
  }
}

double amount(const Json& json, const char* key) {
  const auto value = json.at(key).get<double>();
  expect(value >= 0 && value <= 1e18, "a figure is out of range");
  return value;
}

Json json_of(const TransferCost& cost) {
  return {{"latency_seconds", cost.latency_seconds}, {"bytes_per_second", cost.bytes_per_second}};
}

TransferCost transfer_from(const Json& json) {
  return {amount(json, "latency_seconds"), amount(json, "bytes_per_second")};
}

Json json_of(const Throughput& throughput) {
  Json timings = Json::array();
  for (const Timing& timing : throughput.timings) {
    timings.push_back({{"work", timing.work}, {"seconds", timing.seconds}});
  }
  return {{"family", throughput.family}, {"dtype", name(throughput.dtype)}, {"timings", timings}};
}

Throughput throughput_from(const Json& json) {
  const auto dtype = json.at("dtype").get<std::string>();
  Throughput throughput{json.at("family").get<std::string>(),
                        dtype == name(float32) ? float32 : float64};
  expect(dtype == name(throughput.dtype) &&
             std::ranges::count(core::family_names, throughput.family) != 0,
         "it has an unknown family or dtype");
  std::int64_t last = 0;
  for (const Json& timing : json.at("timings")) {
    const auto work = static_cast<std::int64_t>(amount(timing, "work"));
    expect(work > std::exchange(last, work), "its timings are out of order");
    throughput.timings.push_back({work, amount(timing, "seconds")});
  }
  return throughput;
}

Json json_of(const BackendProfile& backend) {
  Json throughputs = Json::array();
  for (const Throughput& throughput : backend.throughputs) {
    throughputs.push_back(json_of(throughput));
  }
  return {{"backend", backend.backend},
          {"hardware", backend.hardware},
          {"skipped", backend.skipped},
          {"launch_seconds", backend.launch_seconds},
          {"to_device", json_of(backend.to_device)},
          {"to_host", json_of(backend.to_host)},
          {"throughputs", throughputs}};
}

BackendProfile backend_from(const Json& json) {
  BackendProfile backend{.backend = json.at("backend").get<std::string>(),
                         .hardware = json.at("hardware").get<std::string>(),
                         .skipped = json.at("skipped").get<std::string>(),
                         .launch_seconds = amount(json, "launch_seconds"),
                         .to_device = transfer_from(json.at("to_device")),
                         .to_host = transfer_from(json.at("to_host"))};
  for (const Json& throughput : json.at("throughputs")) {
    backend.throughputs.push_back(throughput_from(throughput));
  }
  return backend;
}

Profile profile_from(const Json& json) {
  expect(json.at("format").get<double>() == format_version, "another version of Tenon made it");
  Profile profile{json.at("machine").get<std::string>(), json.at("plugins").get<std::string>()};
  for (const Json& backend : json.at("backends")) {
    profile.backends.push_back(backend_from(backend));
  }
  return profile;
}

/// Linux tells it in a file, and Windows in the environment.
std::string processor_name() {
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with("model name") || line.starts_with("CPU part")) {
      return std::string(core::trim(std::string_view(line).substr(line.find(':') + 1)));
    }
  }
  return platform::environment("PROCESSOR_IDENTIFIER").value_or("an unnamed processor");
}

}  // namespace

std::string to_json(const Profile& profile) {
  Json backends = Json::array();
  for (const BackendProfile& backend : profile.backends) {
    backends.push_back(json_of(backend));
  }
  const Json json{{"format", format_version},
                  {"machine", profile.machine},
                  {"plugins", profile.plugins},
                  {"backends", backends}};
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string save_profile(const Config& config, const Profile& profile) {
  if (config.cache_dir.empty() || config.sealed) {
    throw ConfigError("save_profile: expected a configuration with a cache folder, and not sealed");
  }
  std::string path = core::profile_path(config);
  try {
    platform::write_private_file(path, to_json(profile) + "\n");
  } catch (const std::system_error& error) {
    core::fail<IoError>("cannot write the profile '{}': {}", path, error.code().message());
  }
  return path;
}

namespace core {

std::string profile_path(const Config& config) { return config.cache_dir + "/profile.json"; }

std::optional<Profile> read_profile(const Config& config) {
  const std::optional<std::string> text =
      config.cache_dir.empty() ? std::nullopt
                               : platform::read_private_file(profile_path(config), most_bytes);
  try {
    return text ? std::optional(profile_from(Json::parse(*text))) : std::nullopt;
  } catch (const Json::exception&) {
    throw IoError("it is damaged");
  }
}

std::string describe_machine(int threads) {
  return fmt::format("{}, {} of {} threads", processor_name(), threads,
                     std::thread::hardware_concurrency());
}

std::string describe_plugins(const Preferences& preferences) {
  std::string text;
  for (const PluginFile* plugin : preferences.plugins) {
    if (!plugin->rejection.empty()) {
      continue;
    }
    text += (text.empty() ? "" : ", ") + plugin->name;
    if (std::error_code ignored; !plugin->path.empty()) {
      text += fmt::format(" ({} bytes at {})", fs::file_size(plugin->path, ignored),
                          fs::last_write_time(plugin->path, ignored).time_since_epoch().count());
    }
  }
  return text;
}

std::string describe_hardware(Device& device) {
  if (!device.available()) {
    return "unavailable";
  }
  // Its names, since a number may be of the moment, as free memory is.
  std::string text;
  for (const Json& value : Json::parse(device.declared().summary.json)) {
    if (value.is_string()) {
      text += (text.empty() ? "" : ", ") + value.get<std::string>();
    }
  }
  return text;
}

}  // namespace core
}  // namespace tenon
