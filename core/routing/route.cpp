#include "routing/route.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "routing/costs.hpp"
#include "routing/load.hpp"

namespace tenon::core {
namespace {

const char* words_for(Verdict verdict) {
  switch (verdict) {
    case Verdict::preferred:
      return "the preferred backend, and the call is not small";
    case Verdict::holds_operands:
      return "the operands are in its memory";
    case Verdict::compute_bound:
      return "the call is compute-bound, and not small";
    case Verdict::large:
      return "the call reaches large_tensor_threshold";
    case Verdict::fastest:
      return "the fastest by the profile, with transfers";
    case Verdict::small:
      return "the call is small";
    case Verdict::not_worth_moving:
      return "the call is memory-bound, and under large_tensor_threshold";
    case Verdict::came_back:
      return "the operands' last trip to a device did not pay";
    case Verdict::on_another_device:
      return "the operands are on another device";
    case Verdict::not_preferred:
      return "another backend is preferred";
    case Verdict::slower:
      break;
  }
  return "slower by the profile, with transfers";
}

}  // namespace

Route::Route(const Request& request, const Call* call)
    : host_(request.host),
      preferences_(&host_->preferences()),
      named_(request.named),
      rule_(request.rule) {
  const Preferences& preferences = *preferences_;
  const bool is_named_op = call != nullptr && call->slot == TENON_SLOT_NAMED;
  if (named_ != nullptr) {
    add(named_);
    add_all(preferences.fallbacks);
    if (!is_named_op) {
      add(&preferences.reference());
    }
  } else if (preferences.preferred != nullptr) {
    add_preferred(call);
    add_all(preferences.on_host);
  } else {
    if (call != nullptr && !preferences.with_own_memory.empty()) {
      add_devices(*call);
    }
    for (Device* device : preferences.on_host) {
      chain_.push_back(device);
    }
  }
  // `reference` cannot stand in for a plugin's own op, so every plugin is tried.
  if (is_named_op) {
    add_all(preferences.on_host);
    for (Device* device : preferences.with_own_memory) {
      if (device->has(TENON_SLOT_NAMED)) {
        add(device);
      }
    }
  }
}

void Route::add(Device* device) {
  if (std::ranges::find(chain_, device) == chain_.end()) {
    chain_.push_back(device);
  }
}

void Route::add_all(const std::vector<Device*>& devices) {
  for (Device* device : devices) {
    add(device);
  }
}

void Route::add_preferred(const Call* call) {
  const Config& config = host_->config();
  Device& preferred = *preferences_->preferred;
  if (call == nullptr) {
    verdict_ = config.small_tensor_threshold == 0 ? Verdict::preferred : Verdict::small;
  } else if (const Load load(*call); load.elements >= config.small_tensor_threshold) {
    verdict_ = Verdict::preferred;
  } else if (!load.is_on_host) {
    verdict_ = judge(config, *call, load, preferred);
  }
  if (!is_favourable(verdict_)) {
    return;
  }
  add(&preferred);
  add_all(preferences_->fallbacks);
  if (!preferred.available() && config.on_fallback != FallbackPolicy::allow) {
    host_->reporter().warn_once(fmt::format("the preferred backend, {}, is unavailable: {}",
                                            preferred.backend(), preferred.problem()));
  }
}

[[gnu::flatten]] void Route::add_devices(const Call& call) {
  const Preferences& preferences = *preferences_;
  const Config& config = host_->config();
  const Load load(call);
  const bool is_map = call.slot == TENON_SLOT_MAP;
  if (load.is_on_host &&
      load.elements < (is_map ? preferences.maps_stay_below : preferences.calls_stay_below)) {
    if (load.elements >= config.small_tensor_threshold) {
      verdict_ = preferences.costs != nullptr ? Verdict::slower : Verdict::not_worth_moving;
    }
    return;
  }
  if (preferences.costs != nullptr && preferences.costs->choose(call, load, pick_)) {
    verdict_ = Verdict::slower;
    if (pick_ != nullptr && is_real_hardware(*pick_)) {
      chain_.push_back(pick_);
    }
  } else if (!add_holder(call, load)) {
    add_by_thresholds(call, load);
  }
}

/// A memory-bound call is worth no other device than the one that has all its operands.
bool Route::add_holder(const Call& call, const Load& load) {
  const Config& config = host_->config();
  const std::vector<Device*>& devices = preferences_->with_own_memory;
  if (load.holder == nullptr || is_compute_bound(call.slot) ||
      load.elements < config.small_tensor_threshold ||
      (load.is_on_host && load.elements < config.large_tensor_threshold) ||
      std::ranges::find(devices, load.holder) == devices.end() || !is_real_hardware(*load.holder)) {
    return false;
  }
  pick_ = load.holder;
  verdict_on_pick_ = load.is_on_host ? Verdict::large : Verdict::holds_operands;
  verdict_ = Verdict::on_another_device;
  chain_.push_back(pick_);
  return true;
}

[[gnu::noinline]] void Route::add_by_thresholds(const Call& call, const Load& load) {
  for (Device* device : preferences_->with_own_memory) {
    const Verdict verdict = judge(host_->config(), call, load, *device);
    verdicts_.push_back(verdict);
    // A second device is opened only if the call gets that far.
    if (is_favourable(verdict) &&
        ((!chain_.empty() && device->is_untried()) || is_real_hardware(*device))) {
      chain_.push_back(device);
    }
  }
}

Device& Route::first_available() const {
  return **std::ranges::find_if(chain_, &Device::available);
}

Verdict Route::verdict_on(const Device& device) const {
  if (preferences_->preferred != nullptr) {
    return &device == preferences_->preferred ? verdict_ : Verdict::not_preferred;
  }
  if (&device == pick_) {
    return verdict_on_pick_;
  }
  const std::vector<Device*>& devices = preferences_->with_own_memory;
  const std::size_t position = std::ranges::find(devices, &device) - devices.begin();
  return position < verdicts_.size() ? verdicts_[position] : verdict_;
}

bool Route::shuns(const Device& device) const {
  return !verdicts_.empty() && device.has_own_memory() && device.declared().summary.software;
}

bool Route::is_fallback(const Device& device) const {
  if (named_ != nullptr) {
    return &device != named_;
  }
  return &device == &preferences_->reference() &&
         !(&device == preferences_->preferred && is_favourable(verdict_));
}

std::string Route::reason(const Device& device) const {
  switch (rule_) {
    case Rule::backend_object:
      return "called through this Backend";
    case Rule::to_backend:
      return "an operand is tied to it";
    case Rule::use:
      return "chosen by use()";
    case Rule::operations:
      return "named in routing.operations";
    case Rule::configured:
      return "the configured backend";
    case Rule::automatic:
      break;
  }
  if (const Verdict verdict = verdict_on(device); is_favourable(verdict)) {
    return fmt::format("auto: {}", words_for(verdict));
  }
  if (is_favourable(verdict_) && std::ranges::count(preferences_->fallbacks, &device) != 0) {
    return "auto: after the preferred backend, the first in fallback_backends that takes it";
  }
  return device.has_own_memory() ? "auto: no backend on host memory takes it"
                                 : "auto: the highest priority on host memory that takes it";
}

std::vector<CallRecord::Passed> Route::untried(const Device& chosen) const {
  std::vector<CallRecord::Passed> all;
  const auto end = std::ranges::find(chain_, &chosen) + 1;
  for (const Device* device : preferences_->with_own_memory) {
    if (named_ != nullptr || std::find(chain_.begin(), end, device) != end) {
      continue;
    }
    std::string why = words_for(verdict_on(*device));
    if (!device->is_untried() && !device->is_open()) {
      why = device->problem();
    } else if (device->is_open() && device->declared().summary.software &&
               preferences_->preferred == nullptr) {
      why = "it is a software device";
    } else if (is_favourable(verdict_on(*device))) {
      why = chosen.backend() + " comes first";
    }
    all.push_back({device->backend(), "was not tried: " + why});
  }
  return all;
}

}  // namespace tenon::core
