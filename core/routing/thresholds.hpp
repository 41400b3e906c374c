// How `auto` judges a device with its own memory when there is no profile.
#pragma once

#include <tenon/config.hpp>

#include "routing/call.hpp"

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

/// `elements` is `elements_of(call)`.
Verdict judge(const Config& config, const Call& call, std::int64_t elements, const Device& device);

/// Opens it if that has not been tried.
inline bool is_real_hardware(Device& device) {
  return device.available() && !device.declared().summary.software;
}

}  // namespace tenon::core
