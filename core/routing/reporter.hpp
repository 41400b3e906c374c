// Tells the user what ran where: fallbacks, warnings, the observer, the log and the timeline.
#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <tenon/config.hpp>
#include <tenon/report.hpp>
#include <tuple>
#include <vector>

#include "plugins/trace.hpp"

namespace tenon::core {

class Reporter {
 public:
  explicit Reporter(const Config& config) : config_(config), is_observed_(is_always_observed()) {}

  /// Counts it, and under `on_fallback: warn` says so once for each op and reason.
  /// If the cause holds for every op, it says so once for all.
  void fell_back(const FallbackStats& fallback, bool holds_for_every_op);
  /// Logs a warning unless it has been logged before.
  void warn_once(const std::string& message);

  [[nodiscard]] std::vector<FallbackStats> fallbacks();
  void reset();

  void observe(std::function<void(const CallRecord&)> observer);
  /// Whether anything wants a record of each call.
  [[nodiscard]] bool is_observed() const { return is_observed_.load(std::memory_order_relaxed); }
  /// To the observer, the log and the timeline.
  void tell(const CallRecord& record, Trace* trace, Trace::Time start);

 private:
  [[nodiscard]] bool is_always_observed() const {
    return config_.log_routing || !config_.trace_file.empty();
  }

  const Config& config_;
  std::mutex mutex_;
  std::map<std::tuple<std::string, std::string, std::string>, std::int64_t> counts_;
  std::set<std::string> warned_;

  std::mutex observer_mutex_;
  std::function<void(const CallRecord&)> observer_;
  std::atomic<bool> is_observed_;
};

}  // namespace tenon::core
