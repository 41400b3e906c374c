#include "fft/strands.hpp"

#include <hwy/cache_control.h>

#include <algorithm>

#include "fft/roots.hpp"
#include "map/workspace.hpp"

namespace tenon::cpu::fourier {

template <class T>
bool Strands<T>::suit(std::int64_t n, int lanes) {
  constexpr std::int64_t max_line_bytes = 256 << 10;
  return lanes > 1 && n % lanes == 0 && n / lanes >= lanes &&
         n <= max_line_bytes / std::int64_t{2 * sizeof(T)} && has_small_factors(n);
}

template <class T>
Strands<T>::Strands(Device& device, std::int64_t n)
    : kernels_(kernels_for<T>(device.isa)), stages_(n / kernels_.lanes) {
  const std::int64_t lanes = kernels_.lanes;
  const std::int64_t length = stages_.length;
  twiddles_.resize(1 + (2 * (length + lanes) * lanes * sizeof(T) / sizeof(Factors)));
  const Roots roots(n);
  T* factors = reinterpret_cast<T*>(twiddles_.data());
  for (std::int64_t next = 0; next < length; next += lanes) {
    const std::int64_t first = std::min(next, length - lanes);
    for (std::int64_t strand = 1; strand < lanes; ++strand, factors += 2 * lanes) {
      for (std::int64_t lane = 0; lane < lanes; ++lane) {
        const std::complex<T> root = roots.at<T>(strand * (first + lane));
        factors[lane] = root.real();
        factors[lanes + lane] = root.imag();
      }
    }
  }
}

template <class T>
std::size_t Strands<T>::bytes() const {
  return stages_.bytes() + bytes_of(twiddles_);
}

template <class T>
void Strands<T>::run(Device& device, const T* in, T* out, bool inverse, T scale,
                     bool streams) const {
  const std::int64_t size = 2 * kernels_.lanes * stages_.length;
  // The gap keeps the two tiles' elements out of each other's cache sets.
  constexpr std::int64_t gap = 1024 / sizeof(T);
  map::Workspace workspace(device.pool, ((2 * size) + gap) * sizeof(T));
  T* const samples = reinterpret_cast<T*>(workspace.data());
  T* const spectra = samples + size + gap;
  // Only whole cache lines stream well.
  const bool is_aligned =
      (reinterpret_cast<std::uintptr_t>(out) | (2 * stages_.length * sizeof(T))) % 64 == 0;
  const T sign = inverse ? -1 : 1;
  kernels_.part_strands(in, sign, samples, stages_.length);
  kernels_.transform(stages_, false, samples, spectra);
  kernels_.join_strands(spectra, reinterpret_cast<const T*>(twiddles_.data()),
                        {scale, sign * scale}, out, stages_.length, in + size,
                        streams && is_aligned);
}

template <class T>
void Strands<T>::flush() {
  hwy::FlushStream();
}

template class Strands<float>;
template class Strands<double>;

}  // namespace tenon::cpu::fourier
