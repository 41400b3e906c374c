#pragma once

#include <atomic>
#include <mutex>

#include "device/system.hpp"

namespace tenon::cpu {

/// For a lock that is rarely contended. A waiter polls, so that unlocking is a plain store.
class PollingMutex {
 public:
  void lock() {
    if (is_held_.exchange(true, std::memory_order_acquire)) {
      wait_and_lock();
    }
  }
  void unlock() { is_held_.store(false, std::memory_order_release); }

 private:
  void wait_and_lock();

  std::atomic<bool> is_held_{false};
};

/// One lock serves every pool and plan cache, so that a fork can wait for it and the child finds
/// them all whole.
inline PollingMutex& fork_safe_mutex() {
  static constinit PollingMutex mutex;
  [[maybe_unused]] static const bool registered = [] {
    on_fork([] { mutex.lock(); }, [] { mutex.unlock(); }, [] { mutex.unlock(); });
    return true;
  }();
  return mutex;
}

}  // namespace tenon::cpu
