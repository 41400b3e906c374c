// What the helper program tells the host: `started`, then `passed`, or `failed` and the reason.
#pragma once

#include <string_view>

namespace tenon::core::verdict {

inline constexpr std::string_view started = "started\n";
inline constexpr std::string_view passed = "passed\n";
inline constexpr std::string_view failed = "failed\n";

}  // namespace tenon::core::verdict
