// Settings as part of a state: each is a 0-d float64 tensor, which keeps every bit.
#pragma once

#include <string>
#include <tenon/creation.hpp>
#include <tenon/optim.hpp>

namespace tenon::optim {

inline double setting(const Settings& settings, std::string_view name) {
  return settings.find(name)->second;
}

inline void append_settings(nn::StateDict& state, const std::string& prefix,
                            const Settings& settings) {
  for (const auto& [name, value] : settings) {
    state.push_back({prefix + name, array(value, float64)});
  }
}

/// The reverse, from `entry` on, which is left after them.
inline void read_settings(nn::StateDict::const_iterator& entry, Settings& settings) {
  for (auto& [name, value] : settings) {
    value = (entry++)->tensor.item<double>();
  }
}

/// What a schedule adds to a group's settings.
inline constexpr const char* initial_rate = "initial_lr";

}  // namespace tenon::optim
