#include "routing/costs.hpp"

#include <algorithm>

#include "routing/profile.hpp"
#include "routing/thresholds.hpp"
#include "support/errors.hpp"

namespace tenon::core {
namespace {

void note_ignored(const Config& config, std::string_view why) {
  config.log(LogLevel::warning,
             fmt::format("the profile {} is ignored, since {}; `tenon tune` makes a new one",
                         profile_path(config), why));
}

/// Results that are read less often than this are not worth counting.
constexpr float rarely = 1.0F / 64;

void count_result(Storage& result, ReadShare& share) {
  share.note_result();
  result.history.counted_in = &share;
}

/// The seconds that a call takes in one place.
struct Estimate {
  float running = 0;  ///< With the transfers that would be needed every time.
  float moving = 0;   ///< Bringing there the operands that then stay.
  /// The same, less half of what each has lost by not being there: one call seldom pays for a
  /// transfer, but a loop does. The other half is for the way back.
  float still_owed = 0;

  void add_move(const Storage& storage, float seconds) {
    if (storage.is_lent()) {
      running += seconds;
    } else {
      moving += seconds;
      still_owed += std::max(0.0F, seconds - (storage.history.regret / 2));
    }
  }
  [[nodiscard]] float total() const { return running + still_owed; }
};

struct Comparison {
  Estimate host;
  Estimate device;

  [[nodiscard]] float gain() const { return host.total() - device.total(); }
};

void add_transfers(Comparison& both, const Call& call, const Device* device,
                   const CostTable& table) {
  for_each_cargo(call, [&](const Cargo& cargo) {
    const float out = cargo.is_on_host ? 0 : table.to_host.seconds(cargo.bytes);
    both.host.add_move(cargo.storage, out);
    if (cargo.holder != device) {
      both.device.add_move(cargo.storage, out + table.to_device.seconds(cargo.bytes));
    }
  });
  if (const Storage& output = *call.outputs.front().storage; call.in_place && output.is_lent()) {
    (output.home() == device ? both.host : both.device).running +=
        table.to_host.seconds(output.bytes());
  }
}

/// Charges `loss` to the operands that are only where the call runs, and so keep it there. The
/// result takes on the regret of the largest.
void note_regret(const Call& call, const Device* device, bool runs_there, float loss) {
  float inherited = 0;
  std::int64_t largest = 0;
  for_each_cargo(call, [&](const Cargo& cargo) {
    const bool is_on_device = cargo.holder == device;
    const bool anchors = is_on_device != cargo.is_on_host && is_on_device == runs_there;
    const float regret = anchors ? std::max(0.0F, cargo.storage.history.regret + loss) : 0;
    cargo.storage.history.regret = regret;
    if (anchors && cargo.bytes > largest) {
      largest = cargo.bytes;
      inherited = regret;
    }
  });
  if (!call.in_place) {
    call.outputs.front().storage->history.regret = inherited;
  }
}

}  // namespace

std::shared_ptr<Costs> Costs::load(const Config& config, const Preferences& preferences,
                                   int threads) {
  const Result<std::optional<Profile>> read = attempt([&] { return read_profile(config); });
  if (read && !read.value()) {
    return nullptr;
  }
  const Config defaults;
  if (config.small_tensor_threshold != defaults.small_tensor_threshold ||
      config.large_tensor_threshold != defaults.large_tensor_threshold) {
    config.log(LogLevel::info, "the profile is not used, since a threshold has been set");
  } else if (!read) {
    note_ignored(config, read.error().what());
  } else if (read.value()->machine != describe_machine(threads)) {
    note_ignored(config, "it was made on " + read.value()->machine);
  } else if (read.value()->plugins != describe_plugins(preferences)) {
    note_ignored(config, "it was made with other plugins");
  } else {
    return std::make_shared<Costs>(config, preferences, *read.value());
  }
  return nullptr;
}

Costs::Costs(const Config& config, const Preferences& preferences, const Profile& profile)
    : config_(config), candidates_(preferences.with_own_memory.size()) {
  const auto entry_of = [&](const Device* device) {
    const auto found =
        std::ranges::find(profile.backends, device->backend(), &BackendProfile::backend);
    return found != profile.backends.end() ? *found : BackendProfile{};
  };
  for (const Device* device : preferences.on_host) {
    host_.add(entry_of(device));
  }
  for (std::size_t n = 0; n < candidates_.size(); ++n) {
    Candidate& candidate = candidates_[n];
    candidate.device = preferences.with_own_memory[n];
    const BackendProfile entry = entry_of(candidate.device);
    candidate.hardware = entry.hardware;
    candidate.table.add(entry);
  }
  tabulate_winners();
}

std::int8_t Costs::winner_at(Family family, bool is_wide, std::int64_t work) const {
  float least = host_.curve(family, is_wide).seconds(work);
  if (least == never || candidates_.size() > std::numeric_limits<std::int8_t>::max()) {
    return undecided;
  }
  std::int8_t winner = host_wins;
  for (std::size_t n = 0; n < candidates_.size(); ++n) {
    if (const float seconds = candidates_[n].table.curve(family, is_wide).seconds(work);
        seconds < least) {
      least = seconds;
      winner = static_cast<std::int8_t>(n);
    }
  }
  return winner;
}

void Costs::tabulate_winners() {
  for (std::size_t number = 0; number < winners_.size(); ++number) {
    for (const bool is_wide : {false, true}) {
      const auto family = static_cast<Family>(number);
      Winners& winners = winners_[number][is_wide ? 1 : 0];
      winners[0] = undecided;
      for (std::size_t bits = 1; bits < winners.size(); ++bits) {
        const std::int64_t first = std::int64_t{1} << (bits - 1);
        const std::int8_t winner = winner_at(family, is_wide, first);
        winners[bits] =
            winner == winner_at(family, is_wide, first - 1 + first) ? winner : undecided;
      }
    }
  }
}

std::int64_t Costs::fewest_elements(Family last) const {
  // From there on, a call looks whether the hardware is still the same.
  std::int64_t fewest =
      last < Family::fft ? config_.large_tensor_threshold : config_.small_tensor_threshold;
  for (const Candidate& candidate : candidates_) {
    fewest = std::min(fewest, candidate.table.fewest_elements_to_beat(host_, last));
  }
  return fewest;
}

/// A device has to be opened to say what it is, so this waits until a call has a use for it.
void Costs::confirm(Candidate& candidate) {
  if (candidate.is_confirmed) {
    return;
  }
  Device& device = *candidate.device;
  if (describe_hardware(device) != candidate.hardware && !device.is_lost() &&
      is_trusted_.exchange(false)) {
    note_ignored(config_, fmt::format("{} has other hardware now", device.backend()));
  }
  candidate.is_confirmed = true;
}

/// A profile that favours no device must not hide one that has been added since.
[[gnu::noinline]] void Costs::confirm_first() {
  for (Candidate& candidate : candidates_) {
    confirm(candidate);
    if (is_real_hardware(*candidate.device)) {
      break;
    }
  }
  has_confirmed_first_ = true;
}

ReadShare& Costs::read_share(const Storage& result) {
  return read_shares_[std::bit_width(static_cast<std::uint64_t>(result.bytes()))];
}

bool Costs::choose(const Call& call, const Load& load, Device*& device) {
  if (!has_confirmed_first_ &&
      load.elements >= (is_compute_bound(call.slot) ? config_.small_tensor_threshold
                                                    : config_.large_tensor_threshold)) {
    confirm_first();
  }
  if (!is_trusted_ || call.slot == TENON_SLOT_NAMED) {
    return false;
  }
  // A loop that has settled has its operands where its calls are fastest.
  const Work work = work_in(call, load.elements);
  const std::int8_t winner = winners_[static_cast<std::size_t>(work.family)][work.is_wide ? 1 : 0]
                                     [std::bit_width(static_cast<std::uint64_t>(work.amount))];
  if (winner == host_wins && load.is_on_host) {
    return true;
  }
  Storage& result = *call.outputs.front().storage;
  ReadShare& share = read_share(result);
  if (winner >= 0 && share.get() < rarely) {
    const Candidate& candidate = candidates_[winner];
    if (candidate.device == load.holder && candidate.is_confirmed && load.holder->is_open()) {
      count_result(result, share);
      device = load.holder;
      return true;
    }
  }
  return weigh(call, work, load.elements, device);
}

[[gnu::noinline]] bool Costs::weigh(const Call& call, const Work& work, std::int64_t elements,
                                    Device*& device) {
  const float on_host = host_.seconds(work, elements);
  if (on_host == never) {
    return false;
  }
  Storage& result = *call.outputs.front().storage;
  ReadShare& share = read_share(result);
  Candidate* best = nullptr;
  Comparison closest;
  for (Candidate& candidate : candidates_) {
    if (candidate.is_confirmed && !is_real_hardware(*candidate.device)) {
      continue;
    }
    const CostTable& table = candidate.table;
    const float reading =
        result.is_lent() ? 0 : share.get() * table.to_host.seconds(result.bytes());
    Comparison both{{on_host}, {table.seconds(work, elements) + reading}};
    add_transfers(both, call, candidate.device, table);
    if (best == nullptr || both.gain() > closest.gain()) {
      best = &candidate;
      closest = both;
    }
  }
  if (best == nullptr) {
    return true;
  }
  count_result(result, share);
  const bool goes = closest.gain() > 0;
  const Estimate& here = goes ? closest.device : closest.host;
  const Estimate& there = goes ? closest.host : closest.device;
  note_regret(call, best->device, goes, here.running + here.moving - there.running);
  if (goes) {
    confirm(*best);
  }
  const bool is_trusted = is_trusted_;
  device = goes && is_trusted ? best->device : nullptr;
  return is_trusted;
}

}  // namespace tenon::core
