// What Tenon's threads leave for Python, since they may not wait for the GIL.
#pragma once

#include <functional>
#include <string_view>
#include <tenon/config.hpp>

namespace tenon::python {

/// Has `release` called with the GIL, soon. It must not throw.
void release_later(std::function<void()> release);
/// Does that now. Unlike `catch_up`, it raises nothing.
void release_due() noexcept;

/// For `Config::log`: a warning becomes one of Python's, and the rest goes to standard error.
void log_later(LogLevel level, std::string_view message);

}  // namespace tenon::python
