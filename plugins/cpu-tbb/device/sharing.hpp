#pragma once

#include <algorithm>
#include <cstdint>

namespace tenon::cpu {

/// The grain for `size` pieces that cost `each`, where `task` is the least that is worth handing to
/// another thread. A loop of only a few tasks is not shared: its result would lie in several cores'
/// caches, and the calls that follow would lose more in fetching it than this one had gained.
inline std::int64_t shared_grain(std::int64_t size, std::int64_t each, std::int64_t task) {
  constexpr std::int64_t fewest_tasks = 6;
  const std::int64_t grain = (task + each - 1) / each;
  return size <= fewest_tasks * task / each ? std::max(size, grain) : grain;
}

}  // namespace tenon::cpu
