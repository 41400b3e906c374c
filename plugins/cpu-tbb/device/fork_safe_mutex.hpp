#pragma once

#include <mutex>

#include "device/system.hpp"

namespace tenon::cpu {

/// One lock serves every pool and plan cache, so that a fork can wait for it and the child finds
/// them all whole.
inline std::mutex& fork_safe_mutex() {
  static std::mutex mutex;
  [[maybe_unused]] static const bool registered = [] {
    on_fork([] { mutex.lock(); }, [] { mutex.unlock(); }, [] { mutex.unlock(); });
    return true;
  }();
  return mutex;
}

}  // namespace tenon::cpu
