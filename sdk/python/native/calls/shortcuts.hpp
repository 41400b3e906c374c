// The short way for the functions that do so little that binding their arguments would cost more.
#pragma once

#include <string_view>

#include "native/calls/call.hpp"

namespace tenon::python {

/// Gives what the function's row would, for the plainest calls, which have a positional argument.
/// For all others its result is not valid, and the row has to do the work.
using Shortcut = nb::object (*)(const Call& call);

/// Null if that function has none. One that gathers takes `f(x, 2, 3)` for `f(x, (2, 3))`.
Shortcut find_shortcut(std::string_view name, bool gathers);

}  // namespace tenon::python
