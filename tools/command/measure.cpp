#include "measure.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <tenon/tenon.hpp>

namespace tenon::command {
namespace {

constexpr int fewest_runs = 5;
constexpr double overtime = 4;

constexpr std::int64_t transfer_bytes = 32 << 20;

template <class Work>
double seconds_for(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double seconds_for(const Workload& workload, Operands& operands) {
  return seconds_for([&] { workload.run(operands).synchronize(); });
}

/// Sends a tensor to the device and fetches it again, by touching one element on either side.
void time_transfers(const Backend& backend, Overheads& overheads) {
  const std::vector<float> values(transfer_bytes / sizeof(float), 1);
  const Tensor x = [&] {
    const Use scope = use(backend.runtime().backend("reference"));
    return from_vec(values).to_backend(backend.device());
  }();
  for (int round = 0; round < fewest_runs; ++round) {
    const Tensor corner = x[slice(0, 1)];
    const double up = seconds_for([&] {
      corner.assign(2);
      corner.synchronize();
    });
    const double down = seconds_for([&] { const HostAccess on_host = x.access(); });
    overheads.upload_rate = std::max(overheads.upload_rate, transfer_bytes / up);
    overheads.download_rate = std::max(overheads.download_rate, transfer_bytes / down);
  }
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
  Measurement result{.first_milliseconds = 1e3 * first,
                     .warmed_up = first < limit && work_elsewhere(backend).empty()};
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

std::optional<Overheads> measure_overheads(const Backend& backend) {
  Overheads overheads;
  backend.runtime().reset_stats();
  const Result<bool> has_own_memory = attempt([&] {
    overheads.start_milliseconds = 1e3 * seconds_for([&] {
                                     const Tensor x = backend.array(std::vector<float>{1, 2});
                                     (void)(x + x).to_vec<float>();
                                   });
    return backend.runtime().stats().backends.at(backend.backend_name()).transfers > 0;
  });
  if (!has_own_memory || !has_own_memory.value()) {
    return std::nullopt;
  }
  (void)attempt([&] { time_transfers(backend, overheads); });
  return overheads;
}

}  // namespace tenon::command
