// The devices that a call will try, in order.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "routing/call.hpp"
#include "routing/request.hpp"
#include "routing/thresholds.hpp"
#include "support/small_vector.hpp"

namespace tenon::core {

class Route {
 public:
  /// Without a call, that of the smallest one.
  Route(const Request& request, const Call* call);

  [[nodiscard]] Host& host() const { return *host_; }
  [[nodiscard]] Device* named() const { return named_; }
  /// Holds `reference`. Some may be unavailable.
  [[nodiscard]] std::span<Device* const> chain() const { return {chain_.data(), chain_.size()}; }
  [[nodiscard]] Device& first_available() const;

  /// Whether `device`, which is available, is in the chain only because it had not been opened.
  [[nodiscard]] bool shuns(const Device& device) const;
  /// Whether running on `device` goes against what the user asked for.
  [[nodiscard]] bool is_fallback(const Device& device) const;

  /// The rule that puts `device` in the chain, in words.
  [[nodiscard]] std::string reason(const Device& device) const;
  /// The devices with their own memory that `auto` did not get to, on the way to `chosen`.
  [[nodiscard]] std::vector<CallRecord::Passed> untried(const Device& chosen) const;

 private:
  void add(Device* device);
  void add_all(const std::vector<Device*>& devices);
  void add_preferred(const Call* call);
  void add_devices(const Call& call);
  bool add_holder(const Call& call, const Load& load);
  void add_by_thresholds(const Call& call, const Load& load);
  [[nodiscard]] Verdict verdict_on(const Device& device) const;

  Host* host_;
  const Preferences* preferences_;
  Device* named_;
  Rule rule_;
  Device* pick_ = nullptr;  ///< The one device that the profile, or the operands' place, favours.
  Verdict verdict_on_pick_ = Verdict::fastest;
  Verdict verdict_ = Verdict::small;  ///< On the preferred backend, or else on every device.
  SmallVector<Verdict, 8> verdicts_;  ///< On each of `with_own_memory`, unless that says it all.
  SmallVector<Device*, 6> chain_;
};

}  // namespace tenon::core
