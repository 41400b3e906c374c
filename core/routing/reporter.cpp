#include "routing/reporter.hpp"

#include <fmt/core.h>

namespace tenon::core {
namespace {

/// A plugin's reason may quote a size, and so never repeat.
constexpr std::size_t most_reasons = 1024;

}  // namespace

void Reporter::fell_back(const FallbackStats& fallback) {
  {
    const std::lock_guard lock(mutex_);
    std::tuple key{fallback.op, fallback.backend, fallback.reason};
    if (counts_.size() >= most_reasons && !counts_.contains(key)) {
      std::get<2>(key) = "other reasons";
    }
    if (counts_[key]++ != 0) {
      return;
    }
  }
  if (config_.on_fallback == FallbackPolicy::warn) {
    warn_once(
        fmt::format("{} fell back to {}: {}", fallback.op, fallback.backend, fallback.reason));
  }
}

void Reporter::warn_once(const std::string& message) {
  {
    const std::lock_guard lock(mutex_);
    if (warned_.size() >= most_reasons || !warned_.insert(message).second) {
      return;
    }
  }
  config_.log(LogLevel::warning, message);
}

std::vector<FallbackStats> Reporter::fallbacks() {
  const std::lock_guard lock(mutex_);
  std::vector<FallbackStats> all;
  all.reserve(counts_.size());
  for (const auto& [key, count] : counts_) {
    all.push_back({std::get<0>(key), std::get<1>(key), std::get<2>(key), count});
  }
  return all;
}

void Reporter::reset() {
  const std::lock_guard lock(mutex_);
  counts_.clear();
}

void Reporter::observe(std::function<void(const CallRecord&)> observer) {
  const std::lock_guard lock(observer_mutex_);
  observer_ = std::move(observer);
  is_observed_ = static_cast<bool>(observer_);
}

void Reporter::tell_observer(const CallRecord& record) {
  const std::lock_guard lock(observer_mutex_);
  if (observer_) {
    observer_(record);
  }
}

}  // namespace tenon::core
