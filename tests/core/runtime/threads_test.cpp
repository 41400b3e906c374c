#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <functional>
#include <set>
#include <thread>

#include "support/watched.hpp"

using namespace tenon;
using namespace tenon::test;

namespace {

constexpr std::int64_t large = 20'000;

/// Runs `work(index)` on several threads, and counts those that return true.
int on_threads(int count, const std::function<bool(int)>& work) {
  std::atomic<int> good = 0;
  std::vector<std::jthread> threads;
  threads.reserve(count);
  for (int index = 0; index < count; ++index) {
    threads.emplace_back([&, index] {
      const Result<bool> result = attempt([&] { return work(index); });
      good += result && result.value() ? 1 : 0;
    });
  }
  threads.clear();
  return good;
}

}  // namespace

TEST_CASE("any thread may call either of two runtimes") {
  const std::array runtimes{strict("cpu-tbb"), strict("reference")};
  CHECK(on_threads(6, [&](int index) {
          bool right = true;
          for (int round = 0; round < 20; ++round) {
            const Runtime& runtime = runtimes[(index + round) % 2];
            const auto scope = use(runtime);
            const Tensor total = sum(arange(large) * index);
            right = right && total.item<std::int64_t>() == index * large * (large - 1) / 2 &&
                    total.backend_type() == runtime.config().backend;
          }
          return right;
        }) == 6);
}

TEST_CASE("threads may read a deferred tensor while its source is overwritten") {
  const Runtime runtime = strict("cpu-tbb");
  const auto scope = use(runtime);
  for (int round = 0; round < 100; ++round) {
    Tensor source = ones({large});
    const Tensor deferred = source * 2 + 1;
    REQUIRE(on_threads(4, [&](int index) {
              switch ((index + round) % 4) {
                case 0:
                  source *= 0;
                  return true;
                case 1:
                  return sum(deferred).item<double>() == 3 * large;
                case 2:
                  return values(deferred * deferred) == Doubles(large, 9);
                default:
                  return values(deferred) == Doubles(large, 3);
              }
            }) == 4);
  }
}

TEST_CASE("two threads may each add what was deferred from the other's tensor") {
  const Runtime runtime = strict("cpu-tbb");
  const auto scope = use(runtime);
  for (int round = 0; round < 100; ++round) {
    std::array tensors{ones({large}), ones({large})};
    std::array steps{tensors[1] * 2, tensors[0] * 2};
    REQUIRE(on_threads(2, [&](int index) {
              tensors[index] += std::move(steps[index]);
              return values(tensors[index]) == Doubles(large, 3);
            }) == 2);
  }
}

TEST_CASE("threads that share a generator get different parts of its stream") {
  const Runtime runtime = strict("cpu-tbb");
  Generator generator = rng(1);
  std::array<Doubles, 4> drawn;
  on_threads(4, [&](int index) {
    const auto scope = use(runtime);
    for (int i = 0; i < 200; ++i) {
      drawn[index].push_back(rand(generator, {}).item<double>());
    }
    return true;
  });
  std::set<double> all;
  for (const Doubles& some : drawn) {
    all.insert(some.begin(), some.end());
  }
  CHECK(all.size() == 800);
}

TEST_CASE("a forked child goes on computing") {
  const Runtime runtime = strict("cpu-tbb", {{"threads", "2"}});
  const auto scope = use(runtime);
  const auto is_right = [] { return sum(ones({1'000'000}) * 2).item<double>() == 2e6; };
  REQUIRE(is_right());
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    _exit(is_right() ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  CHECK(status == 0);
}

TEST_CASE("threads may write different parts of a tensor, each on another device") {
  Config config = Config::parse("routing: {preferred_backend: remote, on_fallback: error}");
  config.plugin_paths = {TENON_BUILD_DIR "/tests/doubles/remote"};
  const auto scope = use(Runtime(config));
  Doubles memory(25'000);
  const Tensor x = GENERATE(false, true) ? asarray(memory.data(), {25'000}) : zeros({25'000});
  const std::array parts{x[slice(0, 10'000)], x[slice(10'000, 20'000)], x[slice(20'000, {})]};
  CHECK(on_threads(3, [&](int index) {
          for (int step = 0; step < 300; ++step) {
            add(parts[index], 1, parts[index]);
          }
          return true;
        }) == 3);
  CHECK(max_difference(x, full({25'000}, 300.0)) == 0);
}
