// The functions that an expression can call.
#pragma once

#include <string_view>
#include <vector>

#include "functions/function.hpp"

namespace tenon::expression {

using functions::Argument;
using functions::Value;

std::vector<std::string_view> function_names();

/// Throws ValueError with the nearest name if there is no such function.
Value call_function(std::string_view name, std::vector<Argument> arguments);

}  // namespace tenon::expression
