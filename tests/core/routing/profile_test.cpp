// `tune`, and what `auto` chooses by a profile. The figures are made up, so that no test is timed.
#include <tenon/tune.hpp>

#include "doubles/posing.hpp"

using namespace tenon;
using namespace tenon::test;
using Catch::Contains;

namespace {

const std::vector<Pose> fast_and_slow{{.lacks = {TENON_SLOT_SORT}},
                                      {.name = "slow", .priority = 9}};

void set_speed(BackendProfile& backend, double launch, double per_step) {
  for (Throughput& throughput : backend.throughputs) {
    throughput.timings = {{1, launch}, {1 << 30, launch + (per_step * (1 << 30))}};
  }
  backend.to_device = backend.to_host = {1e-5, 1e9};
}

/// A cache folder with a profile in which an element takes 1 ns on the CPU, and 8 ns to move. `gpu`
/// is a hundred times as fast, after 2 us to launch, and `slow` is slower than the CPU.
struct Tuned {
  explicit Tuned(const std::function<void(Profile&)>& change = [](Profile&) {}) {
    const Stage stage("", fast_and_slow, in_folder());
    Profile profile = tune(stage.runtime.config(), {.most_elements = 16});
    for (BackendProfile& backend : profile.backends) {
      const bool is_gpu = backend.backend == "gpu";
      set_speed(backend, backend.backend == "cpu-tbb" ? 1e-7 : 2e-6,
                is_gpu ? 1e-11 : (backend.backend == "slow" ? 3e-9 : 1e-9));
    }
    change(profile);
    file = save_profile(stage.runtime.config(), profile);
  }

  [[nodiscard]] std::function<void(Config&)> in_folder() const {
    return [this](Config& config) { config.cache_dir = folder.path(); };
  }

  TemporaryFolder folder;
  std::string file;
};

/// Where the last of many rounds ran.
std::string settles_on(const std::function<Tensor()>& round) {
  for (int n = 0; n < 100; ++n) {
    round().synchronize();
  }
  return round().backend_type();
}

}  // namespace

TEST_CASE("tune measures what auto can choose, and a software device only if it is named") {
  const bool names_it = GENERATE(false, true);
  const Stage stage(names_it ? "backend: soft" : "",
                    {{.lacks = {TENON_SLOT_SORT}},
                     {.name = "soft", .declares = R"("software": true)"},
                     {.name = "absent", .is_absent = true}});
  Doubles progress;
  const Profile profile =
      tune(stage.runtime.config(), {64, [&](double done, auto) { progress.push_back(done); }});
  const auto of = [&](const char* name) {
    return *std::ranges::find(profile.backends, name, &BackendProfile::backend);
  };
  CHECK(of("cpu-tbb").throughputs.size() == 20);
  CHECK(of("gpu").throughputs.size() == 18);
  CHECK(of("gpu").throughputs.front().timings.back().work == 64);
  CHECK(of("gpu").launch_seconds > 0);
  CHECK(of("gpu").to_device.bytes_per_second > 0);
  CHECK(of("gpu").to_host.latency_seconds > 0);
  CHECK(of("soft").skipped == (names_it ? "" : "it is a software device"));
  CHECK(of("soft").throughputs.empty() != names_it);
  CHECK(of("absent").skipped == "it is unavailable: no driver");
  CHECK(std::ranges::is_sorted(progress));
  CHECK(progress.back() == 1);
  CHECK(stage.gpu.bytes_in_use == 0);

  CHECK_ERROR(save_profile(stage.runtime.config(), profile), ConfigError, "a cache folder");
  CHECK_ERROR(tune(stage.runtime.config(), {.most_elements = 3}), ValueError, "at least 16");
}

TEST_CASE("tune leaves out a family whose kernel fails, and says so") {
  const Stage stage;
  stage.gpu.fail_next(Site::kernel);
  const Profile profile = tune(stage.runtime.config(), {.most_elements = 16});
  CHECK(profile.backends.back().throughputs.size() == 19);
  CHECK(stage.warnings ==
        Strings{"auto will keep float32 arithmetic from gpu: add: gpu failed: injected"});
}

TEST_CASE("a profile takes the place of the thresholds and of priority") {
  const Tuned tuned;
  const Stage stage("", fast_and_slow, tuned.in_folder());
  CHECK((counting({100}) + 1).backend_type() == "cpu-tbb");
  CHECK(stage.gpu.opens == 0);
  CHECK((counting({1'000'000}) + 1).backend_type() == "cpu-tbb");
  CHECK(stage.explain([] { return matmul(counting({80, 80}), counting({80, 80})); }) ==
        Strings{"gpu: auto: the fastest by the profile, with transfers",
                "slow was not tried: slower by the profile, with transfers"});
  CHECK(stage.stats("slow").calls == 0);
  CHECK(stage.warnings.empty());
}

TEST_CASE("by a profile, a loop moves once it has lost what the transfer costs, and then stays") {
  const Tuned tuned;
  const Stage stage("", fast_and_slow, tuned.in_folder());
  Tensor x = counting({20'000});
  const bool in_place = GENERATE(false, true);
  CHECK(settles_on([&] {
          in_place ? void(x += 1) : void(x = x + 1);
          return x;
        }) == "gpu");
  CHECK(stage.stats().transfers == 1);
  CHECK(x[0].item<double>() == 101);
}

TEST_CASE("by a profile, a loop whose transfers would never pay stays on the host") {
  const Tuned tuned;
  const Stage stage("", fast_and_slow, tuned.in_folder());
  Doubles memory(20'000);
  Tensor x = counting({20'000});
  const std::vector<std::function<Tensor()>> rounds{
      [&] { return x = x + counting({20'000}); },
      [&] { return x = sort(x + 1); },
      [&, lent = asarray(memory.data(), {20'000})] { return lent + 1; },
      [&] {
        Tensor y = x + 1;
        y.copy_to(memory.data(), float64);
        return y;
      },
  };
  CHECK(settles_on(rounds[GENERATE(0, 1, 2, 3)]) == "cpu-tbb");
  CHECK(stage.stats().transfers == 0);
}

TEST_CASE("by a profile, a loop leaves a device that it has to feed") {
  const Tuned tuned;
  const Stage stage("", fast_and_slow, tuned.in_folder());
  Tensor x = counting({20'000}).to_backend("gpu").copy().to_backend("auto");
  CHECK(settles_on([&] { return x = x + counting({20'000}); }) == "cpu-tbb");
  CHECK(stage.stats().transfers <= 6);
}

TEST_CASE("a profile from other hardware or plugins, or a damaged one, is ignored with a note") {
  const std::vector<std::pair<std::function<void(Profile&)>, std::string>> changes{
      {[](Profile& profile) { profile.machine = "an abacus"; }, "it was made on an abacus"},
      {[](Profile& profile) { profile.plugins += ", more"; }, "with other plugins"},
      {[](Profile& profile) { profile.backends[2].hardware = "old"; }, "slow has other hardware"},
      {[](Profile& profile) { profile.backends[0].launch_seconds = -1; }, "out of range"},
      {[](Profile& profile) { profile.backends[0].launch_seconds = NAN; }, "it is damaged"},
      {[](Profile& profile) { profile.backends[0].throughputs[0].family = "x"; }, "unknown family"},
      {[](Profile& profile) { profile.backends[0].throughputs[0].timings[1].work = 1; }, "order"},
  };
  const auto& [change, note] = changes[GENERATE(range(0, 7))];
  const Tuned tuned(change);
  const Stage stage("", fast_and_slow, tuned.in_folder());
  for (int call = 0; call < 2; ++call) {
    CHECK(matmul(counting({100, 100}), counting({100, 100})).backend_type() == "slow");
  }
  REQUIRE(stage.warnings.size() == 1);
  CHECK_THAT(stage.warnings[0], Contains(note) && Contains(tuned.file) && Contains("tenon tune"));
}

TEST_CASE("a threshold that has been set, or sealing, sets a profile aside") {
  const Tuned tuned;
  const bool seals = GENERATE(false, true);
  const Stage stage("", fast_and_slow, [&](Config& config) {
    tuned.in_folder()(config);
    config.sealed = seals;
    config.large_tensor_threshold += seals ? 0 : 1;
  });
  CHECK(matmul(counting({100, 100}), counting({100, 100})).backend_type() == "slow");
  CHECK(stage.warnings.empty());
}
