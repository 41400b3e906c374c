// The kernel slots, each of which plans launches of the kernels in kernels/.
#pragma once

#include <tenon/plugin.h>

#include "gpu/device.hpp"

namespace tenon::gpu {

void map(Device& device, const tenon_call& call);
void reduce(Device& device, const tenon_call& call);
void scan(Device& device, const tenon_call& call);
void matmul(Device& device, const tenon_call& call);
void einsum(Device& device, const tenon_call& call);
void gather(Device& device, const tenon_call& call);
void scatter(Device& device, const tenon_call& call);
void sort(Device& device, const tenon_call& call);
/// `random` and `randn`.
void draw(Device& device, const tenon_call& call);
void fft(Device& device, const tenon_call& call);
void cholesky(Device& device, const tenon_call& call);
void solve(Device& device, const tenon_call& call);
void det(Device& device, const tenon_call& call);
void lu(Device& device, const tenon_call& call);

/// Declines an einsum that is better lowered to `matmul`.
void supports(const tenon_call& call);

}  // namespace tenon::gpu
