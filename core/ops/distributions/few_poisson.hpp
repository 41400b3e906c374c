#pragma once

#include <tenon/random.hpp>

#include "routing/request.hpp"

namespace tenon::core {

/// Rejection needs at least this rate.
inline constexpr double least_for_rejection = 10;
/// Beyond this, no smaller rate has as much probability as the uniforms resolve.
inline constexpr int greatest_by_inversion = 48;
inline constexpr double greatest_rate = 9e18;

/// A stream of its own for one call, so that how much it draws leaves `parent` as it is.
Generator branch_of(Generator& parent);

/// What the composition gives, step for step, with the backend's uniforms and the host's
/// arithmetic. Holds nothing, and draws nothing, unless they are few, on the host and of valid
/// rates.
Tensor few_poisson(const Request& request, Generator& generator, const Operand& rate,
                   const Shape& shape);

}  // namespace tenon::core
