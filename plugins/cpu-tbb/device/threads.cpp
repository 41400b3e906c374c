#include "device/threads.hpp"

#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <tuple>

#include "device/system.hpp"

namespace tenon::cpu {
namespace {

// TBB's workers do not survive a fork, and its locks may be held by them: a child works alone.
std::atomic<bool> forked{false};

void watch_for_fork() {
  static std::once_flag once;
  std::call_once(once, [] { on_fork(nullptr, nullptr, [] { forked = true; }); });
}

}  // namespace

struct Threads::Arena {
  tbb::task_arena arena;
};

Threads::Threads(int count) : count_(count) {
  if (count > 1 && !forked) {
    watch_for_fork();
    // Asked for more threads than the machine runs, TBB gives no more and complains on stderr.
    const int usable = std::min(count, tbb::info::default_concurrency());
    // NOLINTNEXTLINE(modernize-make-unique): an aggregate
    arena_.reset(new Arena{tbb::task_arena(usable)});
  }
}

Threads::~Threads() {
  if (forked) {
    std::ignore = arena_.release();
  }
}

void Threads::run(std::int64_t size, std::int64_t grain, const void* body, Piece piece) {
  if (forked) {
    piece(body, 0, size);
    return;
  }
  using Range = tbb::blocked_range<std::int64_t>;
  arena_->arena.execute([&] {
    // Isolation keeps a waiting thread from starting other work on top of its scratch memory.
    tbb::this_task_arena::isolate([&] {
      tbb::parallel_for(Range(0, (size + grain - 1) / grain), [&](const Range& range) {
        piece(body, range.begin() * grain, std::min(size, range.end() * grain));
      });
    });
  });
}

}  // namespace tenon::cpu
