#pragma once

#include <tenon/plugin.h>

#include <string>

namespace tenon::core {

/// Sets `key` to bytes that cover all that `supports` may look at.
void write_signature(const tenon_call& call, std::string& key);

}  // namespace tenon::core
