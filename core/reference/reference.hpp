// The built-in backend: plain loops that are the oracle for the others and the end of every chain.
#pragma once

#include <tenon/plugin.h>

namespace tenon::reference {

/// An ordinary plugin table, on host memory, that takes every valid call.
const tenon_plugin& table();

}  // namespace tenon::reference
