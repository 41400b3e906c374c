// Tells the user what ran where: fallbacks, warnings and the observer.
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

namespace tenon::core {

class Reporter {
 public:
  explicit Reporter(const Config& config) : config_(config) {}

  /// Counts it, and under `on_fallback: warn` says so once for each op and reason.
  void fell_back(const FallbackStats& fallback);
  /// Logs a warning unless it has been logged before.
  void warn_once(const std::string& message);

  [[nodiscard]] std::vector<FallbackStats> fallbacks();
  void reset();

  void observe(std::function<void(const CallRecord&)> observer);
  [[nodiscard]] bool is_observed() const { return is_observed_.load(std::memory_order_relaxed); }
  void tell_observer(const CallRecord& record);

 private:
  const Config& config_;
  std::mutex mutex_;
  std::map<std::tuple<std::string, std::string, std::string>, std::int64_t> counts_;
  std::set<std::string> warned_;

  std::mutex observer_mutex_;
  std::function<void(const CallRecord&)> observer_;
  std::atomic<bool> is_observed_{false};
};

}  // namespace tenon::core
