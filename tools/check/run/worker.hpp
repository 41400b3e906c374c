// The process that loads the plugin and runs the cases.
#pragma once

#include <tenon/config.hpp>

#include "run/request.hpp"

namespace tenon::check {

/// Writes a journal to standard output.
void work(const Request& request, const Config& config);

}  // namespace tenon::check
