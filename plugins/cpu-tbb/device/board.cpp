#include "device/board.hpp"

#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>

namespace tenon::cpu {
namespace {

using namespace std::chrono_literals;

/// A program that wakes the helpers less often than this loses only a few per cent to it.
constexpr auto longest_linger = 1ms;
constexpr std::uint64_t low_half = UINT32_MAX;

std::uint64_t halves(std::uint64_t high, std::uint64_t low) { return high << 32U | low; }

/// The pauses of a thread that polls. The longer it has waited, the more it gives way to others.
class Patience {
 public:
  /// How long it has waited, roughly.
  std::chrono::nanoseconds pause() {
    constexpr int polls_between_clocks = 32;
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    asm volatile("yield");
#endif
    if (++polls_ % polls_between_clocks == 0) {
      const Clock::time_point now = Clock::now();
      start_ = polls_ == polls_between_clocks ? now : start_;
      waited_ = now - start_;
      if (waited_ > 5ms) {
        std::this_thread::sleep_for(50us);
      } else if (waited_ > 50us) {
        std::this_thread::yield();
      }
    }
    return waited_;
  }

 private:
  using Clock = std::chrono::steady_clock;
  std::int64_t polls_ = 0;
  Clock::time_point start_;
  std::chrono::nanoseconds waited_{0};
};

}  // namespace

thread_local constinit const Board::Posting* Board::worked_on = nullptr;

Board::Board(int most_helpers, std::function<void()> summon, std::function<void()> check)
    : most_helpers_(most_helpers), summon_(std::move(summon)), check_(std::move(check)) {
  for (Posting& posting : postings_) {
    posting.shares = std::vector<Share>(most_helpers + 1);
  }
}

void Board::run(const PostedLoop& loop) {
  for (Posting& posting : postings_) {
    if (posting.is_taken.load(std::memory_order_relaxed) || posting.is_taken.exchange(true)) {
      continue;
    }
    posting.open(loop);
    // Beside another loop, those who are present may all be busy.
    summon(&posting == postings_.data() ? posting.share_count - 1 : most_helpers_);
    posting.work(0);
    posting.finish(check_);
    return;
  }
  loop.piece(loop.body, 0, loop.size);
}

bool Board::is_given_up() {
  const Posting* posting = worked_on;
  while (posting != nullptr && !posting->has_failed.load(std::memory_order_relaxed)) {
    posting = posting->outer;
  }
  return posting != nullptr;
}

bool Board::enlist(int most) noexcept {
  int present = helpers_;
  while (present < most && !helpers_.compare_exchange_weak(present, present + 1)) {
  }
  return present < most;
}

void Board::summon(int wanted) noexcept {
  try {
    // Counted, since the first may have left again before the last is called.
    for (int called = 0; called < wanted && enlist(wanted); ++called) {
      summon_();
    }
  } catch (...) {
    --helpers_;  // The loop gets done without.
  }
}

void Board::help() noexcept {
  std::fenv_t own;
  std::fegetenv(&own);
  const auto is_open = [](const Posting& posting) { return posting.gate > low_half; };
  // A caller may have counted on this helper just as it was leaving.
  do {
    linger();
    --helpers_;
  } while (std::ranges::any_of(postings_, is_open) && enlist(most_helpers_));
  std::fesetenv(&own);
}

void Board::linger() noexcept {
  for (Patience patience; patience.pause() < longest_linger && !is_closed_;) {
    if (std::ranges::any_of(postings_, &Posting::try_to_join)) {
      patience = {};
    }
  }
}

void Board::Posting::open(const PostedLoop& posted) {
  loop = posted;
  outer = worked_on;
  // The pieces are counted in 32 bits.
  loop.grain *= (loop.size / loop.grain / INT32_MAX) + 1;
  const std::int64_t pieces = ((loop.size - 1) / loop.grain) + 1;
  share_count = static_cast<int>(std::min(pieces, std::ssize(shares)));
  // Each call of the body has its own set-up, so a share is not cut ever finer.
  fewest_taken = static_cast<std::uint32_t>(std::max<std::int64_t>(pieces / share_count / 32, 1));
  for (int k = 0; k < share_count; ++k) {
    shares[k].range.store(halves(pieces * (k + 1) / share_count, pieces * k / share_count),
                          std::memory_order_relaxed);
  }
  std::fegetenv(&environment);
  gate = halves(share_count - 1, 0);
}

bool Board::Posting::try_to_join() noexcept {
  std::uint64_t seen = gate.load(std::memory_order_relaxed);
  if (seen <= low_half || !gate.compare_exchange_strong(seen, seen - halves(1, 0) + 1)) {
    return false;
  }
  std::fesetenv(&environment);
  work(share_count - static_cast<int>(seen >> 32U));
  // No piece is left for anyone else to join for.
  for (seen = gate; !gate.compare_exchange_weak(seen, (seen & low_half) - 1);) {
  }
  return true;
}

void Board::Posting::work(int own) noexcept {
  const Posting* const before = std::exchange(worked_on, this);
  try {
    for (int k = 0; k < share_count; ++k) {
      work_off(shares[(own + k) % share_count], k == 0);
    }
  } catch (...) {
    give_up();
  }
  worked_on = before;
}

void Board::Posting::give_up() noexcept {
  if (!has_failed.exchange(true)) {
    failure = std::current_exception();
  }
  for (Share& share : shares) {
    share.range = 0;
  }
}

void Board::Posting::work_off(Share& share, bool is_own) {
  for (std::uint64_t seen = share.range; (seen & low_half) != seen >> 32U;) {
    const std::uint64_t first = seen & low_half;
    const std::uint64_t end = seen >> 32U;
    const std::uint64_t left = end - first;
    const std::uint64_t taken = std::min(left, std::max<std::uint64_t>(left / 2, fewest_taken));
    if (share.range.compare_exchange_weak(seen, is_own ? seen + taken : seen - halves(taken, 0))) {
      const auto start = static_cast<std::int64_t>(is_own ? first : end - taken);
      const auto stop = start + static_cast<std::int64_t>(taken);
      loop.piece(loop.body, start * loop.grain, std::min(loop.size, stop * loop.grain));
      seen = share.range;
    }
  }
}

void Board::Posting::finish(const std::function<void()>& check) {
  if (gate > low_half) {
    gate &= low_half;
  }
  for (Patience patience; gate != 0;) {
    if (patience.pause() > 5ms && check && !has_failed) {
      try {
        check();
      } catch (...) {
        give_up();
      }
    }
  }
  const std::exception_ptr thrown = std::exchange(failure, nullptr);
  has_failed.store(false, std::memory_order_relaxed);
  is_taken.store(false, std::memory_order_release);
  if (thrown) {
    std::rethrow_exception(thrown);
  }
}

}  // namespace tenon::cpu
