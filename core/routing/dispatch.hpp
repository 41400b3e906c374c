// Takes a call down its route, under the fallback policy, and reports what happened.
#pragma once

#include <span>

#include "routing/call.hpp"
#include "routing/route.hpp"

namespace tenon::core {

/// One piece of work.
struct Job {
  /// Calls that give the same result, best first. Each device is offered them all.
  std::span<const Call> forms;
  /// The functions that it stands for: more than one if they are fused.
  std::span<const Label> labels;
  /// A device that takes no form but has one of these slots gets the work lowered onto it.
  SlotSet lowered_onto = {};
};

/// The first device that takes the job, without running it. Throws PluginError if that would be a
/// fallback, and the policy forbids it.
Device& choose(const Route& route, const Job& job);

/// Runs the job, whose inputs are computed. False if the caller has to lower it instead.
bool dispatch(const Route& route, const Job& job);

}  // namespace tenon::core
