// Fourier transforms, of any length in O(n log n): `fft(x)`, `rfft(x, {.n = 512, .axis = 0})`.
//
// Precision is kept: float32 and the 16-bit floats go to complex64, the rest to complex128. A
// length under 1 is a ShapeError, and a complex input to rfft or rfftn a DTypeError.
#pragma once

#include <tenon/export.h>

#include <optional>
#include <tenon/spare.hpp>
#include <tenon/tensor.hpp>

namespace tenon {

/// Which direction is divided by n; `ortho` divides both by its root.
enum class FftNorm { backward, ortho, forward };

struct FftOptions {
  /// The signal's length; the input is cut or padded with zeros to fit. By default the input's
  /// length, and for irfft 2 (bins - 1).
  std::optional<std::int64_t> n = {};
  std::int64_t axis = -1;
  FftNorm norm = FftNorm::backward;
  Spare spare = {};
};

TENON_API Tensor fft(const Tensor& x, const FftOptions& options = {});
TENON_API Tensor ifft(const Tensor& x, const FftOptions& options = {});
/// The first n / 2 + 1 bins of a real signal's transform, and back.
TENON_API Tensor rfft(const Tensor& x, const FftOptions& options = {});
TENON_API Tensor irfft(const Tensor& x, const FftOptions& options = {});

/// The same into `out`, which has exactly the result's shape and may overlap x.
TENON_API void fft(const Tensor& x, const FftOptions& options, const Tensor& out);
TENON_API void ifft(const Tensor& x, const FftOptions& options, const Tensor& out);
TENON_API void rfft(const Tensor& x, const FftOptions& options, const Tensor& out);
TENON_API void irfft(const Tensor& x, const FftOptions& options, const Tensor& out);

/// The real transform of a Hermitian signal, from its first n / 2 + 1 points, and back.
TENON_API Tensor hfft(const Tensor& x, const FftOptions& options = {});
TENON_API Tensor ihfft(const Tensor& x, const FftOptions& options = {});

struct FftnOptions {
  /// The signal's length along each of `axes`; -1 keeps the input's.
  std::optional<Shape> shape = {};
  /// By default all, or the last `shape->size()`. The last one is the real transform's.
  Axes axes = {};
  FftNorm norm = FftNorm::backward;
  Spare spare = {};
};

TENON_API Tensor fftn(const Tensor& x, const FftnOptions& options = {});
TENON_API Tensor ifftn(const Tensor& x, const FftnOptions& options = {});
TENON_API Tensor rfftn(const Tensor& x, const FftnOptions& options = {});
TENON_API Tensor irfftn(const Tensor& x, const FftnOptions& options = {});

/// With the bin of frequency 0 moved to the middle of some axes, by default all; and back.
TENON_API Tensor fftshift(const Tensor& x, const Axes& axes = {});
TENON_API Tensor ifftshift(const Tensor& x, const Axes& axes = {});

/// The float64 frequency of each bin of fft and of rfft, for n samples `spacing` apart.
TENON_API Tensor fftfreq(std::int64_t n, double spacing = 1);
TENON_API Tensor rfftfreq(std::int64_t n, double spacing = 1);

}  // namespace tenon
