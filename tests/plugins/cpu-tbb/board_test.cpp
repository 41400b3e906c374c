// The sharing of loops, with more helpers than a machine may have cores.
#include "device/board.hpp"

#include <algorithm>
#include <mutex>
#include <stdexcept>
#include <thread>

#include "device/fork_safe_mutex.hpp"
#include "support/support.hpp"

namespace tenon::test {
namespace {

/// A board whose helpers are threads of their own.
class Crew {
 public:
  explicit Crew(int helpers)
      : board_(helpers, [this] {
          const std::scoped_lock lock(mutex_);
          threads_.emplace_back([this] { board_.help(); });
        }) {}

  void run(std::int64_t size, std::int64_t grain,
           const std::function<void(std::int64_t, std::int64_t)>& body) {
    board_.run({size, grain, &body, [](const void* erased, std::int64_t begin, std::int64_t end) {
                  (*static_cast<decltype(&body)>(erased))(begin, end);
                }});
  }

  /// Whether a loop meets each position once, in pieces that start at multiples of the grain.
  bool covers(std::int64_t size, std::int64_t grain) {
    std::vector<int> visits(size);
    run(size, grain, [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t place = begin; place < end; ++place) {
        visits[place] += begin % grain == 0 ? 1 : 2;
      }
    });
    return std::ranges::count(visits, 1) == size;
  }

 private:
  cpu::Board board_;
  std::mutex mutex_;
  std::vector<std::jthread> threads_;
};

TEST_CASE("a shared loop meets every position once") {
  Crew crew(GENERATE(0, 1, 5));
  for (const std::int64_t size : {2, 3, 64, 1009, 30'011}) {
    for (const std::int64_t grain : {1, 7, 1000}) {
      CHECK(crew.covers(size, grain));
    }
  }
  std::atomic<std::int64_t> total = 0;
  const std::int64_t huge = (std::int64_t{1} << 40) + 1;
  crew.run(huge, 3, [&](std::int64_t begin, std::int64_t end) { total += end - begin; });
  CHECK(total == huge);
}

TEST_CASE("loops may be nested, and posted by more threads than the board has room for") {
  Crew crew(3);
  std::atomic<int> covered = 0;
  std::vector<std::jthread> callers(12);
  for (std::jthread& caller : callers) {
    caller = std::jthread([&] {
      crew.run(10, 1, [&](std::int64_t begin, std::int64_t end) {
        for (; begin < end; ++begin) {
          covered += crew.covers(500, 4) ? 1 : 0;
          std::this_thread::yield();
        }
      });
    });
  }
  callers.clear();
  CHECK(covered == 120);
}

TEST_CASE("a helper takes on the caller's rounding, and its exception reaches the caller") {
  Crew crew(1);
  std::atomic<int> rounding = -1;
  // The caller stays in its piece until the helper has taken the other.
  const auto body = [&](std::int64_t begin, std::int64_t /*end*/) {
    if (begin == 1) {
      rounding = std::fegetround();
      throw std::runtime_error("from the helper");
    }
    while (rounding == -1) {
      std::this_thread::yield();
    }
  };
  std::fesetround(FE_UPWARD);
  CHECK_ERROR(crew.run(2, 1, body), std::runtime_error, "from the helper");
  std::fesetround(FE_TONEAREST);
  CHECK(rounding == FE_UPWARD);
  CHECK(crew.covers(100, 1));
}

TEST_CASE("a polling mutex lets one thread in at a time") {
  cpu::PollingMutex mutex;
  int count = 0;
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (int round = 0; round < 50; ++round) {
        const std::scoped_lock lock(mutex);
        const int seen = count;
        std::this_thread::yield();
        count = seen + 1;
      }
    });
  }
  threads.clear();
  CHECK(count == 200);
}

}  // namespace
}  // namespace tenon::test
