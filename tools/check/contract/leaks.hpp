// Telling a leak from a pool or a cache that is warming up.
#pragma once

#include <functional>
#include <string>

#include "contract/device.hpp"

namespace tenon::check {

/// Repeats `work`, first `runs` times and then ever more often, for as long as the process's heap
/// or the device's `bytes_in_use` keeps growing. Describes the leak; empty if there is none. `work`
/// must leave nothing allocated or queued.
std::string find_leak(const Device& device, const std::function<void()>& work, int runs);

}  // namespace tenon::check
