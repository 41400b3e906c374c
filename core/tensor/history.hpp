// What `auto` remembers about a value. Any thread may change it: a race costs only a worse guess.
#pragma once

#include <algorithm>
#include <atomic>

namespace tenon::core {

/// An atomic that orders nothing.
template <class T>
class Hint {
 public:
  Hint(T value = {}) : value_(value) {}
  Hint& operator=(T value) {
    value_.store(value, std::memory_order_relaxed);
    return *this;
  }
  operator T() const { return value_.load(std::memory_order_relaxed); }

 private:
  std::atomic<T> value_;
};

/// The share of recent results, of about one size, that the program has read on the host.
class ReadShare {
 public:
  [[nodiscard]] float get() const { return share_; }
  void note_result() { share_ = std::max(share_ * (1 - weight), least); }
  void note_read() { share_ = share_ + weight; }

 private:
  static constexpr float weight = 0.125F;
  static constexpr float least = 1e-6F;  // Denormal numbers are slow.
  Hint<float> share_ = 1;
};

/// Each of these is about the value and what it was made from.
struct History {
  Hint<int> calls_since_move;
  /// Visits to a device, in a row, that were too short to pay for their transfers.
  Hint<int> short_trips;
  /// Seconds that calls have lost by its staying where it is.
  Hint<float> regret;
  /// Where it is counted as a result, until it is read.
  Hint<ReadShare*> counted_in;

  void note_call() { calls_since_move = std::min<int>(calls_since_move, 1 << 30) + 1; }
  void note_return() {
    short_trips = calls_since_move < 16 ? std::min<int>(short_trips + 1, 6) : 0;
    calls_since_move = 0;
  }
  /// For 64 calls after one short trip, and 16 times as many after each further one.
  [[nodiscard]] bool is_resting() const {
    const int trips = short_trips;
    return trips != 0 && calls_since_move < 4 << (4 * trips);
  }

  void note_read() {
    if (ReadShare* share = counted_in) {
      counted_in = nullptr;
      share->note_read();
    }
  }
};

}  // namespace tenon::core
