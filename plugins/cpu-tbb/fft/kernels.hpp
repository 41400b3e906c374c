// The transform's vector kernels, for one instruction set and precision.
//
// Most work on a tile: `lanes` lines side by side, one in each lane, so that a butterfly needs no
// shuffle. Vector s of a tile holds scalar s of every line; a complex element is two vectors.
#pragma once

#include <array>
#include <complex>
#include <cstdint>

#include "device/isa.hpp"
#include "fft/stages.hpp"

namespace tenon::cpu::fourier {

inline constexpr int max_vector_bytes = 64;

/// The tiles that are loaded or stored in one sweep hold so many bytes of scalars side by side.
inline constexpr int sweep_bytes = 128;

/// Lines in a tensor. After `count` of them, the last is repeated to the end of its tile. Distances
/// are in scalars.
template <class T>
struct Lines {
  T* data;
  std::int64_t length;
  std::int64_t stride;
  int parts;  ///< The scalars in an element: 1 or 2.
  int count;
  std::array<std::int64_t, sweep_bytes / sizeof(T)> offsets;
  bool prefetches = false;  ///< Whether to fetch the lines that lie next to these.
};

/// What a line's even and odd scalars are multiplied by: to scale it, and to conjugate it.
template <class T>
struct Gain {
  T even;
  T odd;
};

template <class T>
struct Kernels {
  using Complex = std::complex<T>;

  int lanes;

  /// Lines to tiles that are `pitch` scalars apart, and back.
  void (*load)(const Lines<const T>& lines, Gain<T> gain, T* tiles, std::int64_t pitch);
  void (*store)(const Lines<T>& lines, Gain<T> gain, const T* tiles, std::int64_t pitch);

  /// The forward transform of a tile, into another. A `real` tile has an odd length, and only the
  /// first half of its spectrum is valid.
  void (*transform)(const Stages<T>& stages, bool real, const T* in, T* out);
  /// out[j] = in[j * step] * factors[j], for a complex or a `real` tile.
  void (*modulate)(const T* in, bool real, std::int64_t step, const Complex* factors, T* out,
                   std::int64_t count);
  /// Multiplies a tile by another, which need not be aligned.
  void (*multiply)(T* tile, const T* factors, std::int64_t count);
  /// Turns bins [0, half] of a real line's samples taken in pairs into twice those of the line.
  /// Turns the conjugates of the latter into twice the conjugates of the former, too.
  void (*untangle)(T* tile, const Complex* factors, std::int64_t half);
  /// Half a spectrum to the `n` reals of the Hartley transform, for an odd n.
  void (*hartley)(const T* in, T* out, std::int64_t n);

  /// A dense line to a tile of its strands, each of `length`. A `sign` of -1 conjugates it.
  void (*part_strands)(const T* line, T sign, T* tile, std::int64_t length);
  /// The strands' spectra to the line's, `lanes` bins at a time; the last of those overlap the
  /// ones before. For each such step, `twiddles` has an element for strands 1 and up. Meanwhile it
  /// fetches the `upcoming` input. If it `streams`, its stores pass by the cache.
  void (*join_strands)(const T* tile, const T* twiddles, Gain<T> gain, T* line, std::int64_t length,
                       const T* upcoming, bool streams);

  /// out[j] = in[j] * factors[j] along one dense line, with `gain` applied to the factors.
  void (*modulate_line)(const T* in, const Complex* factors, Gain<T> gain, T* out,
                        std::int64_t count);
  /// As `untangle` along one dense line, for bins [begin, end) and their mirror images. With a
  /// `sign` of -1 it conjugates before and after.
  void (*untangle_line)(const T* in, const Complex* factors, T sign, T* out, std::int64_t half,
                        std::int64_t begin, std::int64_t end);
};

template <class T>
const Kernels<T>& kernels_for(const Isa& isa);
template <>
const Kernels<float>& kernels_for(const Isa& isa);
template <>
const Kernels<double>& kernels_for(const Isa& isa);

}  // namespace tenon::cpu::fourier
