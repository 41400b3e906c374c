// Dividing a machine's cores among its ranks.
#pragma once

#include <algorithm>
#include <bitset>
#include <optional>
#include <vector>

namespace tenon::mpi {

/// Those that a rank's affinity allows.
using Cores = std::bitset<8192>;

/// Each rank's threads, at least 1. A core goes to the rank that has the fewest so far, among those
/// that may run on it. So a rank that is bound to cores of its own keeps them, and ranks that are
/// bound to one socket divide that. `quota` limits all ranks together.
inline std::vector<int> deal_cores(const std::vector<Cores>& allowed, std::optional<int> quota) {
  std::vector<int> threads(allowed.size());
  int total = 0;
  for (std::size_t core = 0; core < Cores().size(); ++core) {
    int* poorest = nullptr;
    for (std::size_t rank = 0; rank < allowed.size(); ++rank) {
      if (allowed[rank][core] && (poorest == nullptr || threads[rank] < *poorest)) {
        poorest = &threads[rank];
      }
    }
    if (poorest != nullptr) {
      ++*poorest;
      ++total;
    }
  }
  for (; total > quota.value_or(total); --total) {
    --*std::max_element(threads.rbegin(), threads.rend());
  }
  std::ranges::replace(threads, 0, 1);
  return threads;
}

}  // namespace tenon::mpi
