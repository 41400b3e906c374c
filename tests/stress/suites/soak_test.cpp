// TENON_SOAK_SECONDS says for how long the threads work.
#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <iostream>
#include <thread>

#include "commons.hpp"
#include "footprint.hpp"

namespace tenon::test {
namespace {

using namespace std::chrono_literals;

/// Threads that work until they are told to rest. They last, so that what each hoards shows.
class Workforce {
 public:
  explicit Workforce(Commons& commons) {
    for (int worker = 0; worker < Commons::workers; ++worker) {
      threads_.emplace_back([this, &commons, worker](const std::stop_token& stop) {
        for (std::minstd_rand dice(worker + 1); !stop.stop_requested();) {
          take_turn(commons, worker, dice, stop);
        }
      });
    }
  }

  /// For that long and for some hundreds of pieces at least. Then they rest.
  void work_for(std::chrono::duration<double> time) {
    const std::int64_t fewest = pieces_ + 400;
    are_resting_ = false;
    std::this_thread::sleep_for(time);
    wait_until([&] { return pieces_ >= fewest && resting_ == 0; });
    are_resting_ = true;
    wait_until([&] { return resting_ == Commons::workers; });
  }

  [[nodiscard]] std::int64_t pieces() const { return pieces_; }
  /// The latest error of each.
  std::array<std::string, Commons::workers> errors;

 private:
  static void wait_until(const std::function<bool()>& holds) {
    while (!holds()) {
      std::this_thread::sleep_for(1ms);
    }
  }

  void take_turn(Commons& commons, int worker, std::minstd_rand& dice,
                 const std::stop_token& stop) {
    if (are_resting_) {
      ++resting_;
      wait_until([&] { return !are_resting_ || stop.stop_requested(); });
      --resting_;
      return;
    }
    try {
      commons.work(worker, dice);
    } catch (const std::exception& error) {
      errors[worker] = error.what();
    }
    // Anything stronger would order the threads' work, and hide races from ThreadSanitizer.
    pieces_.fetch_add(1, std::memory_order_relaxed);
  }

  std::atomic<bool> are_resting_ = true;
  std::atomic<int> resting_ = 0;
  std::atomic<std::int64_t> pieces_ = 0;
  std::vector<std::jthread> threads_;
};

TEST_CASE("eight threads share a runtime and its tensors, with right results and flat memory",
          "[soak]") {
  const char* given = std::getenv("TENON_SOAK_SECONDS");  // NOLINT(concurrency-mt-unsafe)
  const std::chrono::duration<double> time(given != nullptr ? std::stod(given) : 1);
  constexpr int rounds = 10;

  Config config = Config::parse("backend: cpu-tbb\nrouting: {on_fallback: error}");
  config.plugin_paths = {TENON_BUILD_DIR "/tests/doubles/remote"};
  config.probe = false;
  // Threads keep spare references to the default runtime alone.
  set_default_runtime(Runtime(config));
  Commons commons;
  Workforce workforce(commons);
  std::vector<Footprint> footprints;
  for (int round = 1; round <= rounds; ++round) {
    workforce.work_for(time / rounds);
    for (const std::string& error : workforce.errors) {
      REQUIRE_THAT(error, Catch::Equals(""));
    }
    commons.settle();
    const Footprint& now = footprints.emplace_back();
    std::cout << (time * round / rounds).count() << " s: " << workforce.pieces() << " pieces, "
              << now.resident / 1024 << " KiB resident, " << now.heap / 1024 << " KiB of heap\n"
              << std::flush;
  }
  // In a short run, bounded caches are still filling.
  footprints.back().check_is_flat_since(footprints[rounds / 2], time < 600s ? 4 << 20 : 256 << 10);
  const Stats stats = default_runtime().stats();
  for (const char* backend : {"cpu-tbb", "remote"}) {
    for (const char* kernel : {"map", "matmul", "fft", "randn"}) {
      CHECK(stats.backends.at(backend).kernels.at(kernel) > 0);
    }
  }
}

}  // namespace
}  // namespace tenon::test
