#include "config/names.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "config/params.hpp"
#include "config/settings.hpp"
#include "config/spelling.hpp"
#include "config/values.hpp"

namespace tenon::core {
namespace {

using Installed = std::span<const InstalledBackend>;

constexpr std::array<std::string_view, 5> always_known{"auto", "cpu-tbb", "cuda", "vulkan-compute",
                                                       "reference"};

constexpr std::array<std::pair<std::string_view, std::string_view>, 7> aliases{{
    {"cpu", "cpu-tbb"},
    {"numpy", "cpu-tbb"},
    {"numba", "cpu-tbb"},
    {"wgpu", "vulkan-compute"},
    {"vulkan", "vulkan-compute"},
    {"cupy", "cuda"},
    {"torch", "auto"},
}};

void add_new(std::vector<std::string_view>& words, std::string_view word) {
  if (!word.empty() && std::ranges::find(words, word) == words.end()) {
    words.push_back(word);
  }
}

bool is_installed(std::string_view name, Installed installed) {
  return std::ranges::any_of(installed, [&](const InstalledBackend& backend) {
    return backend.name == name && !backend.is_rejected;
  });
}

std::string unknown_backend(std::string_view text, std::string_view word, Installed installed) {
  std::vector<std::string_view> names(always_known.begin(), always_known.end());
  for (const InstalledBackend& backend : installed) {
    add_new(names, backend.name);
  }
  std::string known;
  for (const std::string_view name : names) {
    known.append(known.empty() ? "" : ", ").append(name);
  }
  for (const auto& alias : aliases) {
    add_new(names, alias.first);
  }
  for (const InstalledBackend& backend : installed) {
    add_new(names, backend.device_prefix);
  }
  return fmt::format("unknown backend {} (known: {}){}", in_quotes(text), known,
                     did_you_mean(word, names));
}

std::optional<std::string> find_backend(const std::string& word, Installed installed) {
  if (is_installed(word, installed) || std::ranges::count(always_known, word) != 0) {
    return word;
  }
  for (const auto& [alias, backend] : aliases) {
    if (word == alias) {
      return std::string(backend);
    }
  }
  for (const InstalledBackend& backend : installed) {
    if (!word.empty() && word == lower_case(backend.device_prefix)) {
      return backend.name;
    }
  }
  // A rejected file comes last, so that it hides nothing that works.
  const bool is_rejected = std::ranges::count(installed, word, &InstalledBackend::name) != 0;
  return is_rejected ? std::optional(word) : std::nullopt;
}

BackendName resolve_name(std::string_view text, Installed installed) {
  if (const auto whole = find_backend(lower_case(trim(text)), installed)) {
    return {*whole, std::nullopt};
  }
  const DeviceName device =
      text.find(':') != std::string_view::npos ? read_device(text) : DeviceName{std::string(text)};
  const std::optional<std::string> backend = find_backend(device.prefix, installed);
  if (!backend) {
    throw ConfigError(unknown_backend(text, device.prefix, installed));
  }
  return {*backend, device.index};
}

void check_param(const std::string& key, const std::string& text, Installed installed) {
  std::vector<std::string_view> declared(common_params.begin(), common_params.end());
  for (const InstalledBackend& backend : installed) {
    for (const std::string& name : backend.param_names) {
      add_new(declared, name);
    }
  }
  if (std::ranges::count(declared, key) == 0 && std::ranges::count(qphase_params, key) == 0) {
    throw ConfigError("no installed backend has this param: " + expected_one_of(declared, key));
  }
  if (key == "device" && !read_device(text).prefix.empty()) {
    resolve_name(text, installed);
  }
}

/// Runs `check`, and says in its error where the value of `key` came from.
template <class Check>
void check_setting(const Config& config, const std::string& key, const Check& check) {
  try {
    check();
  } catch (const ConfigError& error) {
    throw ConfigError(
        fmt::format("{}: {}: {}", origin_of(config, key), printable(key, 200), error.what()));
  }
}

void check_routing(const Config& config, Installed installed,
                   std::span<const std::string_view> op_names) {
  for (const std::string& name : config.fallback_backends) {
    check_setting(config, "routing.fallback_backends",
                  [&] { resolve_backend(name, installed, config); });
  }
  for (const auto& route : config.operations) {
    check_setting(config, "routing.operations." + route.first, [&] {
      if (std::ranges::count(op_names, route.first) == 0) {
        throw ConfigError(fmt::format("unknown operation {}{}", in_quotes(route.first),
                                      did_you_mean(route.first, op_names)));
      }
      resolve_backend(route.second, installed, config);
    });
  }
  check_setting(config, "routing.small_tensor_threshold",
                [&] { read_integer(std::to_string(config.small_tensor_threshold), 0); });
  check_setting(config, "routing.large_tensor_threshold",
                [&] { read_integer(std::to_string(config.large_tensor_threshold), 0); });
}

}  // namespace

BackendName resolve_backend(std::string_view text, Installed installed, const Config& config) {
  const auto device = config.params.find("device");
  if (lower_case(trim(text)) != "torch" || is_installed("torch", installed) ||
      device == config.params.end()) {
    return resolve_name(text, installed);
  }
  // PyTorch takes a bare number for a CUDA device.
  const DeviceName name = read_device(device->second);
  return name.prefix.empty() ? BackendName{"cuda", name.index}
                             : resolve_name(device->second, installed);
}

void check_config(const Config& config, Installed installed,
                  std::span<const std::string_view> op_names) {
  BackendName named;
  BackendName preferred;
  check_setting(config, "plugins.backend.name",
                [&] { named = resolve_backend(config.backend, installed, config); });
  check_setting(config, "routing.preferred_backend",
                [&] { preferred = resolve_backend(config.preferred_backend, installed, config); });
  const std::string& chosen = named.backend != "auto" ? named.backend : preferred.backend;
  // Nobody here can say which params an absent backend takes.
  const bool absent = chosen != "auto" && !is_installed(chosen, installed);
  for (const auto& param : config.params) {
    check_setting(config, "plugins.backend.params." + param.first, [&] {
      check_common_param(param.first, param.second);
      if (!absent) {
        check_param(param.first, param.second, installed);
      }
    });
  }
  check_routing(config, installed, op_names);
}

}  // namespace tenon::core
