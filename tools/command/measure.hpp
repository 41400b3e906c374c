// Times one workload on one backend.
#pragma once

#include <optional>
#include <string>
#include <tenon/backend.hpp>

#include "workloads.hpp"

namespace tenon::command {

struct Measurement {
  /// The best run. Empty unless the backend did all of the work itself.
  std::optional<double> milliseconds;
  int runs = 0;
  bool warmed_up = false;  ///< If not, the first run took too long to be worth repeating.
  std::string fallback;    ///< What ran elsewhere, and why.
  std::string error;
};

/// A run includes allocating the result, waiting for it and freeing it. After one run to warm up,
/// it repeats for `seconds`, and up to four times as long if that makes fewer than five runs.
Measurement measure(const Workload& workload, const Operands& operands, const Backend& backend,
                    double seconds);

}  // namespace tenon::command
