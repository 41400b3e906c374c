// Running a kernel on copies of its operands, to see every byte that it changes.
#pragma once

#include <string>

#include "contract/device.hpp"

namespace tenon::check {

/// As a float it is huge, so no tolerance hides an element that was never written.
inline constexpr std::byte usual_pattern{0x7B};

struct FencedResult {
  tenon_status status;
  std::string breach;  ///< What the kernel wrote that it should not have; empty if nothing.
};

/// Each buffer is copied between guard bytes, with its alignment, and outputs are first filled with
/// the same pattern. The call's own outputs receive the result. Throws PluginError if a transfer
/// fails.
FencedResult run_fenced(const Device& device, const tenon_call& call, std::byte pattern,
                        tenon_error* error);

/// Whether the kernel declines the call even if every value in its inputs is `value`. The call's
/// own outputs stay as they are.
bool declines_constant(const Device& device, const tenon_call& call, int value);

}  // namespace tenon::check
