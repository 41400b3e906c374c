// The batches that one run goes through.
#pragma once

#include "cases/batches.hpp"
#include "contract/device.hpp"
#include "run/request.hpp"

namespace tenon::check {

/// What the device claims and the request selects. Throws ValueError if that names an op of the
/// plugin's own that it does not have.
std::vector<Batch> plan_for(const Request& request, const Device& device);

}  // namespace tenon::check
