#include "device/threads.hpp"

#include <oneapi/tbb/info.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <tuple>

#include "device/board.hpp"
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

/// TBB's workers are the helpers. They share the board, since one may arrive after the device
/// closes.
struct Threads::Arena {
  explicit Arena(int threads)
      : arena(threads), board(std::make_shared<Board>(threads - 1, [this] {
          arena.enqueue([shared = board] { shared->help(); });
        })) {}
  ~Arena() { board->close(); }
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;

  tbb::task_arena arena;
  std::shared_ptr<Board> board;
};

Threads::Threads(int count) : count_(count) {
  if (count > 1 && !forked) {
    watch_for_fork();
    // Asked for more threads than the machine runs, TBB gives no more and complains on stderr.
    arena_ = std::make_unique<Arena>(std::min(count, tbb::info::default_concurrency()));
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
  } else {
    arena_->board->run({size, grain, body, piece});
  }
}

}  // namespace tenon::cpu
