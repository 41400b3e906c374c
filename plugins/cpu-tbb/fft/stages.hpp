// A length's factors, and the tables of a mixed-radix transform by decimation in time.
#pragma once

#include <complex>
#include <cstdint>
#include <vector>

namespace tenon::cpu::fourier {

/// A length with a greater prime factor needs a `Chirp`.
inline constexpr int max_radix = 127;

/// This one serves only the first stage, which has no twiddles to keep in registers.
inline constexpr int leading_radix = 16;

/// Joins `radix` transforms of length `span` into one.
template <class T>
struct Stage {
  int radix;
  std::int64_t span;
  std::vector<std::complex<T>> roots;     ///< The radix's own.
  std::vector<std::complex<T>> twiddles;  ///< For each bin of the span, those of operands 1 and up.
};

template <class T>
struct Stages {
  explicit Stages(std::int64_t n);
  [[nodiscard]] std::size_t bytes() const;

  std::int64_t length;
  std::vector<Stage<T>> stages;      ///< In the order they run. The first has span 1.
  std::vector<std::int64_t> starts;  ///< Where each butterfly of the first stage starts to read.
};

/// Whether stages of length `n` exist and beat a chirp that gives the first `bins` bins.
bool prefers_stages(std::int64_t n, std::int64_t bins);

/// Whether every prime factor is small enough for stages to beat any chirp.
bool has_small_factors(std::int64_t n);

/// The least length of at least `n` whose factors are 2, 3 and 5, and that fills whole vectors.
std::int64_t smooth_length(std::int64_t n);

}  // namespace tenon::cpu::fourier
