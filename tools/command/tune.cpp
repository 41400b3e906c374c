// `tenon tune`: measures this machine for `auto`.
#include <fmt/core.h>

#include <iostream>
#include <nlohmann/json.hpp>
#include <tenon/error.hpp>
#include <tenon/tune.hpp>

#include "commands.hpp"
#include "output.hpp"

namespace tenon::command {
namespace {

void draw_progress(double done, std::string_view next) {
  constexpr std::size_t width = 30;
  const std::string filled(static_cast<std::size_t>(done * width), '#');
  std::cerr << fmt::format("\r[{:.<{}}] {:3.0f}% {:<40}", filled, width, 100 * done, next)
            << (next.empty() ? "\n" : "") << std::flush;
}

std::string transfer_text(const TransferCost& cost) {
  return cost.bytes_per_second == 0
             ? "-"
             : fmt::format("{:.3g} us + {:.3g} GB/s", 1e6 * cost.latency_seconds,
                           cost.bytes_per_second / 1e9);
}

/// At the largest size that was measured.
std::string rate_text(const BackendProfile& backend, const std::string& family, DType dtype) {
  for (const Throughput& throughput : backend.throughputs) {
    if (throughput.family == family && throughput.dtype == dtype) {
      const Timing& last = throughput.timings.back();
      return fmt::format("{:.3g}", static_cast<double>(last.work) / last.seconds / 1e9);
    }
  }
  return "-";
}

std::vector<std::string> families_in(const Profile& profile) {
  std::vector<std::string> families;
  for (const BackendProfile& backend : profile.backends) {
    for (const Throughput& throughput : backend.throughputs) {
      if (std::ranges::count(families, throughput.family) == 0) {
        families.push_back(throughput.family);
      }
    }
  }
  return families;
}

void print_summary(const Profile& profile) {
  const std::vector<std::string> families = families_in(profile);
  std::vector<Row> rows{{""}, {"launch"}, {"to device"}, {"to host"}};
  for (const std::string& family : families) {
    rows.push_back({family});
  }
  std::string notes;
  for (const BackendProfile& backend : profile.backends) {
    if (!backend.skipped.empty()) {
      notes += fmt::format("{} was not measured: {}\n", backend.backend, backend.skipped);
      continue;
    }
    auto row = rows.begin();
    for (const std::string& cell :
         {backend.backend, fmt::format("{:.3g} us", 1e6 * backend.launch_seconds),
          transfer_text(backend.to_device), transfer_text(backend.to_host)}) {
      (row++)->push_back(cell);
    }
    for (const std::string& family : families) {
      (row++)->push_back(rate_text(backend, family, float32) + " / " +
                         rate_text(backend, family, float64));
    }
  }
  std::cout << table(rows)
            << "\nRates are in billions of elements or steps a second, for float32 / float64.\n"
            << notes;
}

/// Empty if the configuration lets `auto` go by a profile. `--backend` holds for this run alone.
std::string what_overrides_profile(const Config& config, const Options& options) {
  const Config defaults;
  if (config.backend != defaults.backend && !options.backend) {
    return "names a backend";
  }
  if (config.preferred_backend != defaults.preferred_backend) {
    return "prefers a backend";
  }
  const bool has_defaults = config.small_tensor_threshold == defaults.small_tensor_threshold &&
                            config.large_tensor_threshold == defaults.large_tensor_threshold;
  return has_defaults ? "" : "sets a threshold";
}

}  // namespace

void run_tune(const Options& options, std::int64_t most_elements) {
  Config config = load_config(options);
  config.log = [](LogLevel level, std::string_view message) {
    if (level >= LogLevel::warning) {
      std::cerr << "\ntenon: warning: " << message << '\n';  // Below the bar.
    }
  };
  if (config.cache_dir.empty()) {
    throw ConfigError("tune: there is no folder to keep a profile in; set TENON_CACHE_DIR");
  }
  const Profile profile = tune(config, {most_elements, draw_progress});
  const std::string file = save_profile(config, profile);
  if (const std::string cause = what_overrides_profile(config, options); !cause.empty()) {
    std::cerr << "tenon: warning: the profile is not used while the configuration " << cause
              << '\n';
  }
  if (options.json) {
    Json document = parse_json(to_json(profile));
    document["file"] = file;
    print_json(document);
  } else {
    print_summary(profile);
    std::cout << "Saved " << file << '\n';
  }
}

}  // namespace tenon::command
