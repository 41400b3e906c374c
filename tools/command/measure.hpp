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
  double first_milliseconds = 0;  ///< With any compiling, and moving the inputs to the device.
  int runs = 0;
  bool warmed_up = false;  ///< If not, the first run took too long to be worth repeating.
  std::string fallback;    ///< What ran elsewhere, and why.
  std::string error;
};

/// A run includes allocating the result, waiting for it and freeing it. After one run to warm up,
/// it repeats for `seconds`, and up to four times as long if that makes fewer than five runs.
Measurement measure(const Workload& workload, const Operands& operands, const Backend& backend,
                    double seconds);

/// What it costs to use a device with its own memory at all.
struct Overheads {
  double start_milliseconds = 0;  ///< From the opened device to its first small result.
  double upload_rate = 0;         ///< Bytes a second. 0 if the device could not be used.
  double download_rate = 0;
};

/// Nothing for a backend on host memory. Call it before any other use of the backend.
std::optional<Overheads> measure_overheads(const Backend& backend);

}  // namespace tenon::command
