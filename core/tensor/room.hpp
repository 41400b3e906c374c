// Making room on a full device.
#pragma once

#include <tenon/error.hpp>

#include "tensor/storage.hpp"

namespace tenon::core {

/// Calls `action` until the device has the memory for it: again once its pools are empty, and then
/// after each round of eviction. Some of the `bytes` that it needs may be free, so the first round
/// frees a quarter of that, and each later one twice as much. The rounds end even if other
/// threads keep filling the device.
template <class Action>
auto with_room(Device& device, std::int64_t bytes, const Action& action) {
  for (bool has_pools = true;; has_pools = false) {
    try {
      return action();
    } catch (const OutOfMemoryError&) {
      if (has_pools) {
        device.empty_cache();
      } else if (bytes < (std::int64_t{1} << 60) && Storage::evict(device, (bytes + 3) / 4)) {
        bytes *= 2;
      } else {
        throw;
      }
    }
  }
}

}  // namespace tenon::core
