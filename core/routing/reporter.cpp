#include "routing/reporter.hpp"

#include "support/errors.hpp"

namespace tenon::core {
namespace {

/// A plugin's reason may quote a size, and so never repeat.
constexpr std::size_t most_reasons = 1024;

std::string joined(const std::vector<std::string>& ops) {
  std::string text;
  for (const std::string& op : ops) {
    text += (text.empty() ? "" : ", ") + op;
  }
  return text;
}

std::string log_line(const CallRecord& call) {
  std::string line = fmt::format("routing: {} -> {} {} ran on {} ({}): {}", joined(call.ops),
                                 call.dtype, call.shape, call.backend, call.device, call.reason);
  for (const CallRecord::Passed& passed : call.passed) {
    const std::string text = passed.backend + ' ' + passed.reason;
    line += call.reason.find(text) == std::string::npos ? "; " + text : "";
  }
  return line;
}

}  // namespace

void Reporter::fell_back(const FallbackStats& fallback, bool holds_for_every_op) {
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
  if (config_.on_fallback != FallbackPolicy::warn) {
    return;
  }
  warn_once(
      holds_for_every_op
          ? fmt::format("calls fall back to {}: {}", fallback.backend, fallback.reason)
          : fmt::format("{} fell back to {}: {}", fallback.op, fallback.backend, fallback.reason));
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
  is_observed_ = observer_ || is_always_observed();
}

void Reporter::tell(const CallRecord& record, Trace* trace, Trace::Time start) {
  if (trace != nullptr) {
    trace->add({"op",
                joined(record.ops),
                record.backend,
                start,
                {{"device", record.device},
                 {"kernel", record.slot},
                 {"result", fmt::format("{} {}", record.dtype, record.shape)},
                 {"reason", record.reason}}});
  }
  if (config_.log_routing) {
    config_.log(LogLevel::info, log_line(record));
  }
  const std::lock_guard lock(observer_mutex_);
  if (observer_) {
    observer_(record);
  }
}

}  // namespace tenon::core
