// How `auto` chooses with a profile: by the time that a call and its transfers are expected to
// take.
#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <optional>
#include <string>

#include "routing/cost_table.hpp"
#include "routing/host.hpp"

namespace tenon::core {

class Costs {
 public:
  /// Null if there is no profile that applies. A note in the log says why one does not.
  static std::shared_ptr<Costs> load(const Config& config, const Preferences& preferences,
                                     int threads);
  Costs(const Config& config, const Preferences& preferences, const Profile& profile);

  /// Below this many elements on the host, no device is faster at a family up to `last`.
  [[nodiscard]] std::int64_t fewest_elements(Family last) const;

  /// The device that should run the call, or null for the host. Nothing if the profile cannot say.
  std::optional<Device*> choose(const Call& call, std::int64_t elements);

 private:
  struct Candidate {
    Device* device = nullptr;
    std::string hardware;
    CostTable table;
    std::atomic<bool> is_confirmed{false};
  };

  void confirm(Candidate& candidate);
  void confirm_first();

  const Config& config_;
  CostTable host_;
  std::deque<Candidate> candidates_;  ///< By priority.
  std::atomic<bool> is_trusted_{true};
  std::atomic<bool> has_confirmed_first_{false};
  std::array<ReadShare, 64> read_shares_;  ///< By the bits in a result's size.
};

}  // namespace tenon::core
