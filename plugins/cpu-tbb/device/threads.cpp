#include "device/threads.hpp"

#include <oneapi/tbb/info.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <stdexcept>
#include <tuple>

#include "device/board.hpp"
#include "device/system.hpp"

#ifdef __SANITIZE_THREAD__
#include <sanitizer/tsan_interface.h>
#endif

namespace tenon::cpu {
namespace {

// TBB's workers do not survive a fork, and its locks may be held by them: a child works alone.
std::atomic<bool> forked{false};

void watch_for_fork() {
  static std::once_flag once;
  std::call_once(once, [] { on_fork(nullptr, nullptr, [] { forked = true; }); });
}

// ThreadSanitizer cannot see into TBB, which orders the making of a board before its helpers' work.
void note_hand_over([[maybe_unused]] Board& board) {
#ifdef __SANITIZE_THREAD__
  __tsan_release(&board);
#endif
}

Board& take_from_task(const std::shared_ptr<Board>& board) {
#ifdef __SANITIZE_THREAD__
  __tsan_acquire(board.get());
#endif
  return *board;
}

}  // namespace

/// TBB's workers are the helpers. They share the board, since one may arrive after the device
/// closes.
struct Threads::Arena {
  Arena(int threads, std::function<void()> check)
      : arena(threads),
        board(std::make_shared<Board>(
            threads - 1,
            [this] { arena.enqueue([shared = board] { take_from_task(shared).help(); }); },
            std::move(check))) {
    note_hand_over(*board);
  }
  ~Arena() { board->close(); }
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;

  tbb::task_arena arena;
  std::shared_ptr<Board> board;
};

Threads::Threads(const tenon_open_args& args)
    : count_(args.threads),
      host_(args.host),
      is_interrupted_(TENON_HAS(tenon_open_args, &args, is_interrupted) ? args.is_interrupted
                                                                        : nullptr) {
  if (count_ > 1 && !forked) {
    watch_for_fork();
    // Asked for more threads than the machine runs, TBB gives no more and complains on stderr.
    arena_ = std::make_unique<Arena>(std::min(count_, tbb::info::default_concurrency()),
                                     [this] { allow_interrupt(); });
  }
}

Threads::~Threads() {
  if (forked) {
    std::ignore = arena_.release();
  }
}

/// The host tells only the caller, whose exception then gives up the loops that helpers are in.
void Threads::ask_for_interrupt() const {
  if (Board::is_given_up() || is_interrupted_(host_) != 0) {
    throw std::runtime_error("interrupted");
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
