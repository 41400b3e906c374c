#include "routing/route.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace tenon::core {

Load load_of(const Call& call) {
  Load load;
  for (const View& input : call.inputs) {
    load.elements = std::max(load.elements, input.numel());
    load.resident = load.resident != nullptr ? load.resident : input.storage->resident();
  }
  load.elements = std::max(load.elements, call.outputs.front().numel());
  constexpr std::array compute_bound{TENON_SLOT_MATMUL, TENON_SLOT_EINSUM, TENON_SLOT_CHOLESKY,
                                     TENON_SLOT_SOLVE,  TENON_SLOT_INV,    TENON_SLOT_DET,
                                     TENON_SLOT_FFT};
  load.is_compute_bound = std::ranges::count(compute_bound, call.slot) != 0;
  load.is_named_op = call.slot == TENON_SLOT_NAMED;
  return load;
}

Route::Route(const Request& request, const Load& load)
    : host_(request.host), named_(request.named), rule_(request.rule) {
  const Preferences& preferences = host_->preferences();
  if (named_ != nullptr) {
    add(named_);
    for (Device* fallback : preferences.fallbacks) {
      add(fallback);
    }
  } else if (load.elements >= host_->config().small_tensor_threshold) {
    add_by_size(load);
  }
  for (Device* device : preferences.on_host) {
    if (named_ == nullptr || load.is_named_op || device == &preferences.reference()) {
      add(device);
    }
  }
  for (Device* device : preferences.with_own_memory) {
    if (load.is_named_op && device->has(TENON_SLOT_NAMED)) {
      add(device);
    }
  }
}

void Route::add(Device* device) {
  if (std::ranges::find(chain_, device) == chain_.end()) {
    chain_.push_back(device);
  }
}

void Route::add_by_size(const Load& load) {
  const Preferences& preferences = host_->preferences();
  preferred_ = preferences.preferred;
  if (preferred_ != nullptr) {
    add(preferred_);
    if (!preferred_->available() && host_->config().on_fallback != FallbackPolicy::allow) {
      host_->reporter().warn_once(fmt::format("the preferred backend, {}, is unavailable: {}",
                                              preferred_->backend(), preferred_->problem()));
    }
    return;
  }
  const bool worth_moving =
      load.is_compute_bound || load.elements >= host_->config().large_tensor_threshold;
  for (Device* device : preferences.with_own_memory) {
    if ((worth_moving || device == load.resident) && device->available() &&
        !device->declared().summary.software) {
      add(device);
    }
  }
}

Device& Route::first_available() const {
  return **std::ranges::find_if(chain_, &Device::available);
}

bool Route::is_fallback(const Device& device) const {
  if (named_ != nullptr) {
    return &device != named_;
  }
  return &device == &host_->preferences().reference() && &device != preferred_;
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
  if (&device == preferred_) {
    return "auto: the preferred backend, and the call is not small";
  }
  return device.has_own_memory() ? "auto: large enough for a device with its own memory"
                                 : "auto: the highest priority on host memory that takes it";
}

}  // namespace tenon::core
