// Decides where a barrier is needed, so that independent commands may overlap.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "driver/block.hpp"

namespace tenon::vulkan {

struct Access {
  Range range;
  bool writes;
};

class Hazards {
 public:
  /// Notes one command's accesses. True if a barrier has to come before it.
  bool add(std::span<const Access> accesses) {
    const bool waits =
        since_barrier_.size() > most_remembered ||
        std::ranges::any_of(accesses, [&](const Access& next) { return meets(next); });
    if (waits) {
      since_barrier_.clear();
    }
    since_barrier_.insert(since_barrier_.end(), accesses.begin(), accesses.end());
    return waits;
  }

 private:
  static constexpr std::size_t most_remembered = 64;

  [[nodiscard]] bool meets(const Access& next) const {
    return std::ranges::any_of(since_barrier_, [&](const Access& earlier) {
      const Range& a = earlier.range;
      const Range& b = next.range;
      return (earlier.writes || next.writes) && a.block == b.block &&
             a.offset < b.offset + b.bytes && b.offset < a.offset + a.bytes;
    });
  }

  std::vector<Access> since_barrier_;
};

}  // namespace tenon::vulkan
