// Sampled functions: convolution, windows, interpolation, differences and integrals.
#pragma once

#include <tenon/export.h>

#include <optional>
#include <tenon/spare.hpp>
#include <tenon/tensor.hpp>

namespace tenon {

/// How much of a convolution of n and m <= n elements is kept.
enum class ConvolveMode {
  full,   ///< All n + m - 1 sums.
  same,   ///< The middle n.
  valid,  ///< The n - m + 1 in which the shorter lies within the longer.
};

/// The convolution of two vectors, in their promoted type. Integers are exact, and wrap. A NaN or
/// an infinity reaches only the sums that it is a term of. Long vectors go through the FFT only
/// where that is as accurate, as docs/ops.md explains; the call may wait for the values that decide
/// it. Throws ShapeError for an empty vector, or more axes.
TENON_API Tensor convolve(const Tensor& a, const Tensor& v, ConvolveMode mode = ConvolveMode::full);
/// The same for c[k] = sum of a[n + k] conj(v[n]).
TENON_API Tensor correlate(const Tensor& a, const Tensor& v,
                           ConvolveMode mode = ConvolveMode::valid);

// Symmetric float64 windows. They are empty for a length under 1.

TENON_API Tensor hanning(std::int64_t length);
TENON_API Tensor hamming(std::int64_t length);
TENON_API Tensor blackman(std::int64_t length);
TENON_API Tensor bartlett(std::int64_t length);
TENON_API Tensor kaiser(std::int64_t length, double beta);

struct InterpOptions {
  /// The values before the first point and after the last. By default those of the points.
  std::optional<Scalar> left = {};
  std::optional<Scalar> right = {};
  /// Instead of those: the function repeats, and the points may be in any order.
  std::optional<double> period = {};
  Spare spare = {};
};

/// At each real x, the value of the straight lines through the points (xp, fp), whose xp rise.
/// float64 or complex128. Throws ShapeError unless xp and fp are vectors of one length, at least 1.
TENON_API Tensor interp(const Tensor& x, const Tensor& xp, const Tensor& fp,
                        const InterpOptions& options = {});

/// x[i + 1] - x[i] along an axis, n times over; for bool, whether they differ. First the axis is
/// extended by `prepend` and `append`, of which a 0-d one is one slice.
TENON_API Tensor diff(const Tensor& x, std::int64_t n = 1, std::int64_t axis = -1,
                      const std::optional<Tensor>& prepend = {},
                      const std::optional<Tensor>& append = {});

/// The derivative along one axis, by differences of second order, and at the ends of `edge_order`,
/// 1 or 2. `spacing` is the distance between samples, or a vector of their coordinates. Throws
/// ShapeError if there are too few samples for that order.
TENON_API Tensor gradient(const Tensor& y, Operand spacing = 1.0, std::int64_t axis = -1,
                          std::int64_t edge_order = 1);

/// The integral along an axis by the trapezoidal rule, over samples at the coordinates x: a vector,
/// or a tensor that broadcasts with y. Without those, the samples are `dx` apart.
TENON_API Tensor trapezoid(const Tensor& y, const std::optional<Tensor>& x = {}, Operand dx = 1.0,
                           std::int64_t axis = -1);

struct UnwrapOptions {
  /// Smaller jumps are kept. It counts only where it exceeds half a period.
  std::optional<double> discont = {};
  std::int64_t axis = -1;
  Scalar period = 6.283185307179586;
  Spare spare = {};
};

/// With whole periods added, so that neighbours differ by at most half a period.
TENON_API Tensor unwrap(const Tensor& phase, const UnwrapOptions& options = {});

/// The polynomial with the given coefficients, the highest power's first, at x.
TENON_API Tensor polyval(const Tensor& coefficients, Operand x);

}  // namespace tenon
