#include "measure.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <tenon/error.hpp>

namespace tenon::command {
namespace {

constexpr int fewest_runs = 5;
constexpr double overtime = 4;

double seconds_for(const Workload& workload, Operands& operands) {
  const auto start = std::chrono::steady_clock::now();
  workload.run(operands).synchronize();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// Empty if every kernel since the counters were reset ran on `backend`.
std::string work_elsewhere(const Backend& backend) {
  const Stats stats = backend.runtime().stats();
  if (!stats.fallbacks.empty()) {
    const FallbackStats& first = stats.fallbacks.front();
    return first.op + " ran on " + first.backend + ": " + first.reason;
  }
  for (const auto& [name, counters] : stats.backends) {
    if (name != backend.backend_name() && counters.calls > 0) {
      return std::to_string(counters.calls) + " calls ran on " + name;
    }
  }
  return {};
}

Measurement time_runs(const Workload& workload, Operands operands, const Backend& backend,
                      double seconds) {
  const Use scope = use(backend);
  backend.runtime().reset_stats();
  const double first = seconds_for(workload, operands);
  const double limit = overtime * seconds;
  Measurement result{.warmed_up = first < limit && work_elsewhere(backend).empty()};
  double best = result.warmed_up ? HUGE_VAL : first;
  double spent = 0;
  while (result.warmed_up && spent < (result.runs < fewest_runs ? limit - first : seconds)) {
    const double run = seconds_for(workload, operands);
    best = std::min(best, run);
    spent += run;
    ++result.runs;
  }
  result.runs = std::max(result.runs, 1);
  result.fallback = work_elsewhere(backend);
  if (result.fallback.empty()) {
    result.milliseconds = 1e3 * best;
  }
  return result;
}

}  // namespace

Measurement measure(const Workload& workload, const Operands& operands, const Backend& backend,
                    double seconds) {
  try {
    return time_runs(workload, operands, backend, seconds);
  } catch (const Error& error) {
    return {.error = error.what()};
  }
}

}  // namespace tenon::command
