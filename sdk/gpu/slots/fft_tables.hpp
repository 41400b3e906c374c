// The constants of a transform. The host computes them in extended precision, and the device keeps
// the most recent.
#pragma once

#include <functional>
#include <memory>

#include "gpu/device.hpp"
#include "gpu/scratch.hpp"

namespace tenon::gpu {

using Table = std::shared_ptr<const Scratch>;

/// exp(-2 pi i k / n) for k < n.
Table roots(Device& device, DType dtype, std::int64_t n);

/// The same in two factors: for k < 2^bits, and after those for the multiples of 2^bits.
Table factored_roots(Device& device, DType dtype, std::int64_t n, int bits);

/// exp(-pi i k^2 / n) for k < n.
Table chirp(Device& device, DType dtype, std::int64_t n);

/// The conjugate chirp for -n < k < n, wrapped around `length` and then passed to `transform`.
Table chirp_spectrum(Device& device, DType dtype, std::int64_t n, std::int64_t length,
                     const std::function<void(const Scratch&)>& transform);

}  // namespace tenon::gpu
