// The short way for a small step, where the bookkeeping would cost more than the work.
#pragma once

#include "fusion/step.hpp"
#include "routing/request.hpp"

namespace tenon::core {

/// Runs the step if its operands are computed and on the host, and the first device of its route
/// takes it by declaration alone. False if it has to go the general way; nothing is then written.
bool run_directly(const Request& request, const Step& step, const View& output, bool in_place);

}  // namespace tenon::core
