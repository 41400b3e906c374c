// Bluestein's algorithm: a transform of any length as a convolution of a convenient one.
#pragma once

#include <complex>
#include <cstdint>
#include <vector>

#include "fft/roots.hpp"
#include "fft/stages.hpp"

namespace tenon::cpu::fourier {

/// The spectrum is `factors` times the convolution of `factors` times the line with a filter.
template <class T>
struct Chirp {
  /// The convolution's length, for the first `bins` bins of a transform of length `n`.
  static std::int64_t padded_length(std::int64_t n, std::int64_t bins) {
    return smooth_length(n + bins - 1);
  }

  /// `transform(data, scale)` is a forward transform of the padded length, in place.
  template <class Transform>
  Chirp(std::int64_t n, std::int64_t bins, const Transform& transform)
      : factors(n), filter(padded_length(n, bins)) {
    const auto padded = static_cast<std::int64_t>(filter.size());
    const Roots roots(2 * n);
    std::int64_t square = 0;  // j * j modulo 2n, which cannot overflow this way.
    for (std::int64_t j = 0; j < n; ++j) {
      factors[j] = roots.at<T>(square);
      if (j < bins) {
        filter[j] = std::conj(factors[j]);
      }
      if (j > 0) {
        filter[padded - j] = std::conj(factors[j]);
      }
      square = (square + (2 * j) + 1) % (2 * n);
    }
    transform(reinterpret_cast<T*>(filter.data()), T{1} / static_cast<T>(padded));
  }

  [[nodiscard]] std::size_t bytes() const { return bytes_of(factors) + bytes_of(filter); }

  std::vector<std::complex<T>> factors;  ///< exp(-pi i j j / n)
  std::vector<std::complex<T>> filter;   ///< Its spectrum, over the padded length.
};

}  // namespace tenon::cpu::fourier
