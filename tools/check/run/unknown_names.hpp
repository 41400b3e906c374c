// Misspellings in a plugin's capabilities, which the host passes over in silence.
#pragma once

#include <string>
#include <vector>

namespace tenon::check {

/// The dtypes, kernels, ops and reductions that are declared and that this version does not have,
/// each with the key that it is under. The host must have accepted `capabilities`.
std::vector<std::string> unknown_names(const std::string& capabilities);

}  // namespace tenon::check
