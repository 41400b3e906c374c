// How `auto` chooses with a profile: by the time that a call and its transfers are expected to
// take.
#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <vector>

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

  /// Sets `device` to the one that should run the call, and leaves it for the host. False if the
  /// profile cannot say.
  bool choose(const Call& call, const Load& load, Device*& device);

 private:
  struct Candidate {
    Device* device = nullptr;
    std::string hardware;
    CostTable table;
    std::atomic<bool> is_confirmed{false};
  };

  /// For each size of work, by its bits: who is fastest throughout, with nothing to move.
  using Winners = std::array<std::int8_t, 64>;
  static constexpr std::int8_t host_wins = -1;
  static constexpr std::int8_t undecided = -2;

  [[nodiscard]] std::int8_t winner_at(Family family, bool is_wide, std::int64_t work) const;
  void tabulate_winners();
  bool weigh(const Call& call, const Work& work, std::int64_t elements, Device*& device);
  ReadShare& read_share(const Storage& result);
  void confirm(Candidate& candidate);
  void confirm_first();

  const Config& config_;
  CostTable host_;
  std::vector<Candidate> candidates_;  ///< By priority.
  std::array<std::array<Winners, 2>, family_names.size()> winners_;
  std::atomic<bool> is_trusted_{true};
  std::atomic<bool> has_confirmed_first_{false};
  std::array<ReadShare, 64> read_shares_;  ///< By the bits in a result's size.
};

}  // namespace tenon::core
