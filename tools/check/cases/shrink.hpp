// Making a failing case small.
#pragma once

#include "cases/case.hpp"

namespace tenon::check {

/// Cuts the inputs down and makes them dense, for as long as `fails` holds. A candidate's inputs
/// may no longer fit its call.
Case shrink(Case example, const std::function<bool(const Case&)>& fails);

}  // namespace tenon::check
