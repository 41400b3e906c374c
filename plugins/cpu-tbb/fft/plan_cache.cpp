#include "fft/plan_cache.hpp"

#include <algorithm>
#include <utility>

#include "device/fork_safe_mutex.hpp"

namespace tenon::cpu::fourier {
namespace {

constexpr std::size_t max_plans = 64;
constexpr std::size_t max_bytes = std::size_t{256} << 20U;

}  // namespace

// Nothing waits for the lock while it plans or transforms: it is held only to edit the list.
std::shared_ptr<const Plan> PlanCache::find(const PlanKey& key) {
  const std::scoped_lock lock(fork_safe_mutex());
  const auto entry = std::ranges::find(entries_, key, &Entry::key);
  if (entry == entries_.end()) {
    return nullptr;
  }
  std::rotate(entries_.begin(), entry, entry + 1);
  return entries_.front().plan;
}

void PlanCache::keep(const PlanKey& key, std::shared_ptr<const Plan> plan) {
  if (plan->bytes() > max_bytes) {
    return;
  }
  const std::scoped_lock lock(fork_safe_mutex());
  std::erase_if(entries_, [&](const Entry& entry) { return entry.key == key; });
  entries_.insert(entries_.begin(), {key, std::move(plan)});
  std::size_t kept = 0;
  for (std::size_t bytes = 0; kept < std::min(entries_.size(), max_plans); ++kept) {
    bytes += entries_[kept].plan->bytes();
    if (bytes > max_bytes) {
      break;
    }
  }
  entries_.resize(kept);
}

void PlanCache::clear() {
  const std::scoped_lock lock(fork_safe_mutex());
  entries_.clear();
}

}  // namespace tenon::cpu::fourier
