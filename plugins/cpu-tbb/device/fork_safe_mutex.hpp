#pragma once

#include <pthread.h>

#include <mutex>

namespace tenon::cpu {

/// One lock serves every pool and plan cache, so that a fork can wait for it and the child finds
/// them all whole.
inline std::mutex& fork_safe_mutex() {
  static std::mutex mutex;
  [[maybe_unused]] static const int registered =
      pthread_atfork([] { mutex.lock(); }, [] { mutex.unlock(); }, [] { mutex.unlock(); });
  return mutex;
}

}  // namespace tenon::cpu
