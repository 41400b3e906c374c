// Transforms of Hermitian signals, and centring a spectrum.
#include <tenon/elementwise.hpp>
#include <tenon/fft.hpp>
#include <tenon/manipulation.hpp>

#include "ops/checks.hpp"
#include "ops/math/composing.hpp"

namespace tenon {
namespace core {
namespace {

/// These transforms go through real ones of the other direction.
FftOptions reversed_norm(FftOptions options) {
  if (options.norm != FftNorm::ortho) {
    options.norm = options.norm == FftNorm::forward ? FftNorm::backward : FftNorm::forward;
  }
  return options;
}

Tensor rolled_by_half(std::string_view op, const Tensor& x, const Axes& axes, int direction) {
  const Composing call(op, {x});
  const Shape listed = checked_axes(call.op(), axes, x.rank());
  Shape shifts;
  for (const std::int64_t axis : listed) {
    shifts.push_back(direction * (x.shape()[axis] / 2));
  }
  return listed.empty() ? copy(x) : roll(x, shifts, listed);
}

}  // namespace
}  // namespace core

Tensor hfft(const Tensor& x, const FftOptions& options) {
  const core::Composing call("hfft", TENON_SLOT_FFT, {&x});
  return irfft(conj(x), core::reversed_norm(options));
}

Tensor ihfft(const Tensor& x, const FftOptions& options) {
  const core::Composing call("ihfft", TENON_SLOT_FFT, {&x});
  return conj(rfft(x, core::reversed_norm(options)));
}

Tensor fftshift(const Tensor& x, const Axes& axes) {
  return core::rolled_by_half("fftshift", x, axes, 1);
}

Tensor ifftshift(const Tensor& x, const Axes& axes) {
  return core::rolled_by_half("ifftshift", x, axes, -1);
}

}  // namespace tenon
