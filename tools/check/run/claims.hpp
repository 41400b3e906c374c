// Which ops a plugin's table and capabilities offer to serve.
#pragma once

#include <string>

#include "plugins/capabilities.hpp"

namespace tenon::check {

/// Whether a kernel that could serve a case's op takes `dtype`. The host has the last word: it may
/// need more for some of the cases, and those fall back.
bool claims(const core::Declaration& declared, const std::string& op, DType dtype);

}  // namespace tenon::check
