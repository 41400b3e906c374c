#include "device/fork_safe_mutex.hpp"

#include <chrono>
#include <thread>

namespace tenon::cpu {

void PollingMutex::wait_and_lock() {
  // A holder that takes longer is in a system call, or has lost its core.
  constexpr int most_polls = 2000;
  for (;; std::this_thread::sleep_for(std::chrono::microseconds(20))) {
    for (int poll = 0; poll < most_polls; ++poll) {
      if (!is_held_.load(std::memory_order_relaxed) &&
          !is_held_.exchange(true, std::memory_order_acquire)) {
        return;
      }
    }
  }
}

}  // namespace tenon::cpu
