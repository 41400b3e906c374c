// The slots for products and decompositions, as plugin.h specifies them.
#pragma once

#include <tenon/plugin.h>

#include "device/device.hpp"

namespace tenon::cpu {

void matmul(Device& device, const tenon_call& call);
void einsum(Device& device, const tenon_call& call);
/// The `supports` slot. Declines an einsum that is better served by copies and `matmul`.
void supports(Device& device, const tenon_call& call);

void cholesky(Device& device, const tenon_call& call);
/// `solve`, `inv` and `det`.
void solve_by_lu(Device& device, const tenon_call& call);

}  // namespace tenon::cpu
