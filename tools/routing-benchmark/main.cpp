// Shows what choosing a backend costs, and how close `auto` comes to the best fixed backend.
// Usage: bench-routing [--posing]
#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <filesystem>
#include <random>
#include <tenon/tenon.hpp>
#include <tenon/tune.hpp>

#include "posing.hpp"

namespace tenon::bench {
namespace {

namespace fs = std::filesystem;

using Round = std::function<void()>;
using Strings = std::vector<std::string>;

struct Workload {
  const char* name;
  Round (*prepare)(std::int64_t elements);
};

struct Finish {
  double seconds = HUGE_VAL;
  std::string backend;
  std::vector<double> turns;
};

/// Turn by turn, since a machine's speed drifts by more than the difference.
double median_difference(const Finish& a, const Finish& b) {
  std::vector<double> differences(std::min(a.turns.size(), b.turns.size()));
  for (std::size_t n = 0; n < differences.size(); ++n) {
    differences[n] = a.turns[n] - b.turns[n];
  }
  std::ranges::sort(differences);
  return differences[differences.size() / 2];
}

/// A workload in a runtime of its own.
class Runner {
 public:
  Runner(const Config& config, const Workload& workload, std::int64_t elements) : runtime_(config) {
    const Use scope = use(runtime_);
    round_ = workload.prepare(elements);
  }

  /// The mean of as many rounds as fill `seconds`, so that an occasional transfer counts.
  double time(double seconds) {
    const Use scope = use(runtime_);
    const auto start = std::chrono::steady_clock::now();
    double spent = 0;
    std::int64_t rounds = 0;
    for (; spent < seconds; rounds = (2 * rounds) + 1) {
      for (std::int64_t n = 0; n <= rounds; ++n) {
        round_();
      }
      spent = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    }
    return spent / static_cast<double>(rounds);
  }

  /// Until `auto` has seen what kind of loop this is.
  void warm_up() {
    double spent = 0;
    for (int n = 0; n < 40 && spent < 0.3; ++n) {
      spent += time(1e-4);
    }
    runtime_.reset_stats();
  }

  [[nodiscard]] std::string busiest() const {
    const auto backends = runtime_.stats().backends;
    return std::ranges::max_element(backends, {}, [](auto& one) { return one.second.calls; })
        ->first;
  }

 private:
  Runtime runtime_;
  Round round_;
};

/// The best time for each configuration. They take turns, so that all meet the same noise, and
/// start afresh for each heat, since where a tensor happens to lie in memory shows in its time.
std::vector<Finish> race(const std::vector<Config>& configs, const Workload& workload,
                         std::int64_t elements, double seconds) {
  std::vector<Finish> finishes(configs.size());
  for (int heat = 0; heat < 5; ++heat) {
    const double record = std::ranges::min(finishes, {}, &Finish::seconds).seconds;
    std::vector<std::pair<Runner, Finish*>> runners;
    for (std::size_t n = 0; n < configs.size(); ++n) {
      if (heat == 0 || finishes[n].seconds < 3 * record) {
        runners.emplace_back(Runner(configs[n], workload, elements), &finishes[n]).first.warm_up();
      }
    }
    for (int turn = 0; turn < 10; ++turn) {
      for (auto& [runner, finish] : runners) {
        if (turn == 0 || finish->seconds < 0.015) {
          finish->seconds =
              std::min(finish->seconds, finish->turns.emplace_back(runner.time(seconds)));
          finish->backend = runner.busiest();
        }
      }
    }
  }
  return finishes;
}

Tensor on_host(const Shape& shape, DType dtype = float32) {
  const Use scope = use("cpu");
  return ones(shape, dtype).copy().to_backend("auto");
}

constexpr std::array<Workload, 4> loops{{
    {"`a*2 + b`",
     [](std::int64_t n) -> Round {
       return [a = on_host({n}), b = on_host({n})] { (a * 2 + b).synchronize(); };
     }},
    {"`a + a`, read back",
     [](std::int64_t n) -> Round {
       return [a = on_host({n}), out = std::vector<float>(n)]() mutable {
         (a + a).copy_to(out.data(), float32);
       };
     }},
    {"`sum(sin(new data))`",
     [](std::int64_t n) -> Round {
       return [in = std::vector<float>(n, 1)] { (void)sum(sin(from_vec(in))).item<float>(); };
     }},
    {"`a @ a`",
     [](std::int64_t n) -> Round {
       const auto side = static_cast<std::int64_t>(std::sqrt(n));
       return [a = on_host({side, side})] { matmul(a, a).synchronize(); };
     }},
}};

Config named(Config config, const std::string& backend) {
  config.backend = backend;
  return config;
}

Config untuned(Config config) {
  config.cache_dir += "/untuned";
  return config;
}

/// The time that a call takes under `auto`, beyond that with the same backend named.
void show_overhead(Config config) {
  config.fusion = false;
  config.params["instant"] = "true";
  const Workload add{
      "", [](std::int64_t n) -> Round { return [a = on_host({n}, int8)] { (void)(a + a); }; }};
  fmt::print(
      "| int8 `a + a` | rules | runs on | named, ns | `auto` adds, ns |\n|--:|---|---|--:|--:|\n");
  for (const std::int64_t elements : {16, 10'000, 2'000'000}) {
    for (const bool is_tuned : {false, true}) {
      const Config automatic = is_tuned ? config : untuned(config);
      const std::string backend = race({automatic}, add, elements, 1e-4)[0].backend;
      const auto both = race({automatic, named(config, backend)}, add, elements, 5e-4);
      fmt::print("| {} | {} | {} | {:.0f} | {:.0f} |\n", elements,
                 is_tuned ? "profile" : "thresholds", backend, 1e9 * both[1].seconds,
                 1e9 * median_difference(both[0], both[1]));
    }
  }
}

void show_choices(const Config& config, const Strings& backends) {
  fmt::print(
      "\n| float32 | elements | best backend | its time, us | tuned `auto` | untuned |\n"
      "|---|--:|---|--:|--:|--:|\n");
  std::vector<Config> configs{config, untuned(config)};
  for (const std::string& backend : backends) {
    configs.push_back(named(config, backend));
  }
  double worst = 0;
  for (const Workload& workload : loops) {
    for (std::int64_t elements = 10; elements <= 10'000'000; elements *= 10) {
      const std::vector<Finish> all = race(configs, workload, elements, 2e-3);
      const Finish best = std::ranges::min(std::span(all).subspan(2), {}, &Finish::seconds);
      worst = std::max(worst, all[0].seconds / best.seconds);
      fmt::print("| {} | {} | {} | {:.2f} | {:.2f} on {} | {:.2f} |\n", workload.name, elements,
                 best.backend, 1e6 * best.seconds, all[0].seconds / best.seconds, all[0].backend,
                 all[1].seconds / best.seconds);
    }
  }
  fmt::print("\nAt worst, tuned `auto` takes {:.2f} times as long as the best backend.\n", worst);
}

/// Saves a profile, and returns the backends that it has measured.
Strings tune_for(const Config& config) {
  const Profile profile = tune(config);
  save_profile(config, profile);
  Strings backends;
  for (const BackendProfile& backend : profile.backends) {
    if (backend.skipped.empty()) {
      backends.push_back(backend.backend);
    }
  }
  return backends;
}

bool has_real_device(const Config& config) {
  return std::ranges::any_of(Runtime(config).plugins(), [](const PluginInfo& plugin) {
    return !plugin.devices.empty() && !plugin.devices[0].name.starts_with("cpu") &&
           !plugin.devices[0].capabilities.software;
  });
}

void run(const fs::path& scratch, bool only_posing) {
  Config real;
  real.cache_dir = (scratch / "real").string();
  Config posing;
  posing.cache_dir = (scratch / "posing").string();
  posing.linked_plugins = posing_devices();
  const bool has_device = has_real_device(real);
  if (has_device) {
    posing.builtin_plugin_folder = false;
    const std::vector<PluginInfo> plugins = Runtime(real).plugins();
    for (const PluginInfo& plugin : plugins) {
      if (plugin.name == "cpu-tbb") {
        posing.plugin_paths = {plugin.path};
      }
    }
  }
  fmt::print(
      "Backends called posing-* compute nothing: their times are a model's, not a GPU's.\n\n");
  const Strings poses = tune_for(posing);
  show_overhead(posing);
  std::fflush(stdout);
  if (has_device && !only_posing) {
    show_choices(real, tune_for(real));
  } else {
    show_choices(posing, poses);
  }
}

}  // namespace
}  // namespace tenon::bench

int main(int argc, char** argv) {
  if (argc > 2 || (argc == 2 && argv[1] != std::string_view("--posing"))) {
    fmt::print(stderr, "usage: bench-routing [--posing]\n");
    return 2;
  }
  // The user's own profile is neither read nor replaced.
  const auto scratch = std::filesystem::temp_directory_path() /
                       fmt::format("tenon-bench-routing-{}", std::random_device()());
  const auto result = tenon::attempt([&] { tenon::bench::run(scratch, argc == 2); });
  std::filesystem::remove_all(scratch);
  if (!result) {
    fmt::print(stderr, "bench-routing: {}\n", result.error().what());
  }
  return result ? 0 : 1;
}
