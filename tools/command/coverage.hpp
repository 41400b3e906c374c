// Which ops a backend takes in which dtypes, by its capabilities.
#pragma once

#include <tenon/backend.hpp>

namespace tenon::command {

/// As a Markdown table, in which ops with the same dtypes share a row, or as JSON.
void print_coverage(const Backend& backend, bool json);

}  // namespace tenon::command
