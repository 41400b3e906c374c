// Names in error messages.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tenon::functions {

std::string quoted(std::string_view text);

/// "; did you mean 'mean'?", or nothing if no candidate is near.
std::string suggestion(std::string_view wrong, const std::vector<std::string_view>& candidates);

}  // namespace tenon::functions
