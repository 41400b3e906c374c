// Chooses the order in which einsum contracts its operands.
#pragma once

#include <utility>
#include <vector>

#include "ops/einsum/subscripts.hpp"

namespace tenon::core {

/// Pairs to contract, in order. The operands are numbered from 0, and each result takes the next
/// number. The order has the fewest multiplications for up to 8 operands, and is greedy beyond.
std::vector<std::pair<int, int>> contraction_order(const std::vector<LabelSet>& operands,
                                                   const Subscripts& subscripts);

}  // namespace tenon::core
