// The slots that go to NVIDIA's libraries. Each leaves to its namesake among the shared kernels
// what the library lacks, or would do more slowly.
#pragma once

#include <tenon/plugin.h>

#include "device.hpp"

namespace tenon::cuda {

void matmul(Device& device, const tenon_call& call);
void fft(Device& device, const tenon_call& call);
void cholesky(Device& device, const tenon_call& call);
void solve(Device& device, const tenon_call& call);
void det(Device& device, const tenon_call& call);
void lu(Device& device, const tenon_call& call);

/// These have no such namesake, and are declined without cuSOLVER.
void qr(Device& device, const tenon_call& call);
void eigh(Device& device, const tenon_call& call);
void eig(Device& device, const tenon_call& call);
void svd(Device& device, const tenon_call& call);

/// Whether a call can do without a kernel to copy, scale or tidy up, and so without NVRTC.
bool is_plain_product(const tenon_call& call);
bool is_plain_transform(const tenon_call& call);

inline bool needs_only_libraries(const tenon_call& call) {
  return (call.slot == TENON_SLOT_MATMUL && is_plain_product(call)) ||
         (call.slot == TENON_SLOT_FFT && is_plain_transform(call));
}

}  // namespace tenon::cuda
