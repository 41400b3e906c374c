// All of the plugin's threading. TBB's headers stay behind this one, to keep the build short.
#pragma once

#include <tenon/plugin.h>

#include <cstdint>
#include <memory>

namespace tenon::cpu {

class Threads {
 public:
  explicit Threads(const tenon_open_args& args);
  ~Threads();
  Threads(const Threads&) = delete;
  Threads& operator=(const Threads&) = delete;

  /// For scheduling only: how values are computed may not depend on it.
  [[nodiscard]] int count() const { return count_; }

  /// Calls `body(begin, end)` on pieces of [0, size) that start at multiples of `grain`, and passes
  /// on an exception. With one piece or one thread it is a plain call on the caller's thread.
  /// Where the cuts fall varies, so a result may depend on `grain` but not on `begin` or `end`.
  template <class Body>
  void parallel_for(std::int64_t size, std::int64_t grain, const Body& body) {
    if (size <= grain || count_ == 1) {
      body(std::int64_t{0}, size);
      return;
    }
    run(size, grain, &body, [](const void* erased, std::int64_t begin, std::int64_t end) {
      (*static_cast<const Body*>(erased))(begin, end);
    });
  }

  /// Throws if the user has interrupted the call. For any thread, between steps that take some
  /// microseconds at least.
  void allow_interrupt() const {
    if (is_interrupted_ != nullptr) {
      ask_for_interrupt();
    }
  }
  /// The same before every 16th of a loop's steps, which may be shorter.
  void allow_interrupt_at(std::int64_t step) const {
    if (step % 16 == 15) {
      allow_interrupt();
    }
  }

 private:
  void ask_for_interrupt() const;

  using Piece = void (*)(const void* body, std::int64_t begin, std::int64_t end);
  void run(std::int64_t size, std::int64_t grain, const void* body, Piece piece);

  struct Arena;
  int count_;
  void* host_;
  decltype(tenon_open_args::is_interrupted) is_interrupted_;
  std::unique_ptr<Arena> arena_;
};

}  // namespace tenon::cpu
