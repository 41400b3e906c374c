#include <algorithm>
#include <tenon/runtime.hpp>
#include <tenon/sharing.hpp>

#include "routing/host.hpp"
#include "support/errors.hpp"
#include "tensor/internal.hpp"

namespace tenon {
namespace {

/// The backends that `params.device` reaches, the likeliest to be used first. Some may be null.
std::vector<core::Device*> gpu_candidates(core::Host& host) {
  if (core::Device* configured = host.find(host.config().backend)) {
    return {configured};
  }
  const core::Preferences& preferences = host.preferences();
  std::vector candidates{preferences.named, preferences.preferred};
  candidates.insert(candidates.end(), preferences.with_own_memory.begin(),
                    preferences.with_own_memory.end());
  return candidates;
}

/// It starts the driver, and opens nothing.
int gpu_count(const core::Device* device) {
  if (device == nullptr || !device->has_own_memory()) {
    return 0;
  }
  std::int32_t count = 1;
  const auto ask = device->table().device_count;
  return ask == nullptr || ask(&count, core::Message()) == TENON_OK ? count : 0;
}

}  // namespace

Shard shard(std::int64_t count, std::int64_t part, std::int64_t parts) {
  if (count < 0) {
    core::fail<ValueError>("shard: expected a count of 0 or more, got {}", count);
  }
  if (part < 0 || part >= parts) {
    core::fail<ValueError>("shard: expected one of {} parts, counted from 0, got {}", parts, part);
  }
  const std::int64_t each = count / parts;
  const std::int64_t longer = count % parts;
  return {(part * each) + std::min(part, longer), each + (part < longer ? 1 : 0)};
}

std::optional<int> gpu_in_turn(const Runtime& runtime, int turn) {
  if (turn < 0) {
    core::fail<ValueError>("gpu_in_turn: expected a turn of 0 or more, got {}", turn);
  }
  core::Host& host = core::Internal::host(runtime);
  const core::Preferences& preferences = host.preferences();
  std::optional<int> if_no_hardware;
  for (const core::Device* candidate : gpu_candidates(host)) {
    int count = gpu_count(candidate);
    if (count <= 0) {
      continue;
    }
    const auto is_software = [&](int index) {
      core::Device* device = host.find(fmt::format("{}:{}", candidate->backend(), index));
      return device->available() && device->declared().summary.software;
    };
    // `auto` passes over a backend that has only a software device.
    const bool is_chosen = candidate == host.find(host.config().backend) ||
                           candidate == preferences.named || candidate == preferences.preferred;
    if (!is_chosen && count == 1 && is_software(0)) {
      if_no_hardware = 0;
      continue;
    }
    // Software devices come last. Asking each would leave a context on every other process's GPU.
    while (turn % count != 0 && is_software(turn % count) && !is_software(0)) {
      count = turn % count;
    }
    return turn % count;
  }
  return if_no_hardware;
}

}  // namespace tenon
