// How `auto` judges a device with its own memory when there is no profile.
#pragma once

#include <tenon/config.hpp>

#include "routing/load.hpp"

namespace tenon::core {

/// Why `auto` tries a device, or does not.
enum class Verdict : std::uint8_t {
  preferred,
  holds_operands,
  compute_bound,
  large,
  fastest,
  // From here on it does not.
  small,
  not_worth_moving,
  came_back,
  on_another_device,
  not_preferred,
  slower,
};

inline bool is_favourable(Verdict verdict) { return verdict < Verdict::small; }

/// The part of `judge` that has to count bytes.
Verdict weigh_operands(const Config& config, const Call& call, std::int64_t elements,
                       const Device& device);

inline Verdict judge(const Config& config, const Call& call, const Load& load,
                     const Device& device) {
  if (load.elements >= config.small_tensor_threshold) {
    if (is_compute_bound(call.slot)) {
      return Verdict::compute_bound;
    }
    if (load.holder != nullptr && !load.is_on_host) {
      return load.holder == &device ? Verdict::holds_operands : Verdict::on_another_device;
    }
    if (load.holder != nullptr && load.elements >= config.large_tensor_threshold) {
      return Verdict::large;
    }
  }
  return weigh_operands(config, call, load.elements, device);
}

/// Opens it if that has not been tried.
inline bool is_real_hardware(Device& device) {
  return device.available() && !device.declared().summary.software;
}

}  // namespace tenon::core
