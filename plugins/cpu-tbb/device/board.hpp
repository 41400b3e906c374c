// Where callers post loops, and helper threads find them. A helper that keeps an eye on it joins a
// loop within a microsecond, where waking one costs the caller tens.
#pragma once

#include <array>
#include <atomic>
#include <cfenv>
#include <cstdint>
#include <exception>
#include <functional>
#include <vector>

namespace tenon::cpu {

/// `piece(body, begin, end)` on parts of [0, size) that start at multiples of `grain`.
struct PostedLoop {
  std::int64_t size;
  std::int64_t grain;
  const void* body;
  void (*piece)(const void* body, std::int64_t begin, std::int64_t end);
};

class Board {
 public:
  /// `summon` has another thread call `help`, some time. A caller that has long waited for its
  /// helpers calls `check`, which may throw to give the loop up.
  Board(int most_helpers, std::function<void()> summon, std::function<void()> check = {});

  /// Runs the loop with whoever comes to help, and passes on an exception. Meanwhile the caller
  /// starts no other work, which would pile up on its scratch memory.
  void run(const PostedLoop& loop);
  /// Joins loops until there has been none for a while.
  void help() noexcept;
  /// Whether another thread has thrown in a loop that this one works on, or in one around that.
  static bool is_given_up();
  /// Sends the helpers away for good.
  void close() { is_closed_ = true; }

 private:
  /// The pieces that one thread starts on, so that it meets the same memory in successive loops.
  /// It takes them from the front, and those who have run out from the back.
  struct alignas(64) Share {
    std::atomic<std::uint64_t> range{0};  ///< The first piece, and in the high half the end.
  };

  struct alignas(64) Posting {
    /// The helpers at work, and in the high half how many more may join.
    std::atomic<std::uint64_t> gate{0};
    PostedLoop loop{};
    int share_count = 0;
    std::uint32_t fewest_taken = 1;
    std::vector<Share> shares;
    const Posting* outer = nullptr;  ///< The loop from whose body it was posted.
    std::fenv_t environment{};       ///< The caller's rounding, which the helpers take on.
    alignas(64) std::atomic<bool> is_taken{false};
    std::atomic<bool> has_failed{false};
    std::exception_ptr failure;

    void open(const PostedLoop& posted);
    bool try_to_join() noexcept;
    void work(int own) noexcept;
    void work_off(Share& share, bool is_own);
    void give_up() noexcept;
    void finish(const std::function<void()>& check);
  };

  bool enlist(int most) noexcept;
  void summon(int wanted) noexcept;
  void linger() noexcept;

  static thread_local constinit const Posting* worked_on;

  int most_helpers_;
  std::function<void()> summon_;
  std::function<void()> check_;
  std::atomic<int> helpers_{0};  ///< Present, or on their way.
  std::atomic<bool> is_closed_{false};
  /// For several callers, and for loops within loops. Any further loop gets no help.
  std::array<Posting, 8> postings_;
};

}  // namespace tenon::cpu
