// Measuring this machine, so that `auto` can choose by cost. docs/routing.md says how it does.
#pragma once

#include <tenon/export.h>

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <tenon/config.hpp>
#include <tenon/dtype.hpp>
#include <tenon/spare.hpp>
#include <vector>

namespace tenon {

struct Timing {
  /// Elements, times the inner length for "matmul", the order for "decomposition", and the bits in
  /// the length for "fft" and "sort".
  std::int64_t work = 0;
  double seconds = 0;
};

/// One family of ops, on operands that are in the backend's memory already.
struct Throughput {
  /// "arithmetic", "transcendental", "reduction", "matmul", "fft", "decomposition", "sort", "scan",
  /// "indexing" or "random".
  std::string family;
  DType dtype = float64;        ///< float32 or float64.
  std::vector<Timing> timings;  ///< By increasing work.
};

struct TransferCost {
  double latency_seconds = 0;
  double bytes_per_second = 0;
};

struct BackendProfile {
  std::string backend;
  std::string hardware;  ///< What its device says of itself.
  std::string skipped;   ///< Why it was not measured. Empty if it was.
  double launch_seconds = 0;
  TransferCost to_device;  ///< Both are zero on host memory.
  TransferCost to_host;
  std::vector<Throughput> throughputs;  ///< Without those that it does not run.
  Spare spare = {};
};

struct Profile {
  // A runtime uses a profile only if these two, and each `hardware`, are its own.
  std::string machine;
  std::string plugins;
  std::vector<BackendProfile> backends;
  Spare spare = {};
};

struct TuneOptions {
  /// Sizes go up to this many elements, or until one call takes 20 ms.
  std::int64_t most_elements = std::int64_t{1} << 24;
  /// Told how much is done, from 0 to 1, and what comes next.
  std::function<void(double done, std::string_view next)> progress = {};
  Spare spare = {};
};

/// Times every backend that `auto` can choose, in a runtime of its own, which takes a few seconds
/// for each. A software device is measured only if `config.backend` names it. Throws PluginError if
/// that backend is unavailable.
TENON_API Profile tune(const Config& config, const TuneOptions& options = {});

/// Writes it where runtimes that are made from then on look, in `config.cache_dir`, and returns the
/// file's path. Throws ConfigError if there is no such folder to use, and IoError.
TENON_API std::string save_profile(const Config& config, const Profile& profile);

/// As a JSON object, whose keys are the names of the fields.
TENON_API std::string to_json(const Profile& profile);

}  // namespace tenon
