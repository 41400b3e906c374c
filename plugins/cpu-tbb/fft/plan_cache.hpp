// The plans that one device has used lately.
#pragma once

#include <tenon/plugin.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

namespace tenon::cpu::fourier {

/// Tables for one length. A plan never changes, so any threads may use it at once.
class Plan {
 public:
  Plan() = default;
  virtual ~Plan() = default;
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;

  [[nodiscard]] virtual std::size_t bytes() const = 0;
};

struct PlanKey {
  std::int64_t length;
  tenon_dtype dtype;  ///< Of the samples: real or complex, and the precision.
  bool tiled;

  bool operator==(const PlanKey&) const = default;
};

/// Bounded in count and in bytes; the plan used longest ago goes first.
class PlanCache {
 public:
  /// Null if there is none.
  std::shared_ptr<const Plan> find(const PlanKey& key);
  /// A plan that alone exceeds the bound is not kept.
  void keep(const PlanKey& key, std::shared_ptr<const Plan> plan);
  void clear();

 private:
  struct Entry {
    PlanKey key;
    std::shared_ptr<const Plan> plan;
  };

  std::vector<Entry> entries_;  ///< The latest first.
};

}  // namespace tenon::cpu::fourier
