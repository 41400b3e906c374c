// The vector loops of convolution. They see rows of numbers, and know nothing of its geometry.
#pragma once

#include <array>
#include <cstdint>

#include "device/isa.hpp"

namespace tenon::cpu::convolution {

using std::int64_t;

/// The kernels take rows in strips of at most this many bytes, and may touch all of the last.
inline constexpr int64_t strip_bytes = 256;

/// One axis of a copy. Only the positions in [first, last) are read; the others become 0.
struct Extent {
  int64_t count = 1;
  int64_t source_step = 0;
  int64_t target_step = 0;
  int64_t first = 0;
  int64_t last = count;
};

/// A copy over three axes, the fastest last. The offsets are those of position 0.
struct Transfer {
  int64_t source;
  int64_t target;
  std::array<Extent, 3> extents;
};

/// A channel and a tap: where its row of the packed signal starts, and where its weight is.
struct Term {
  int64_t row;
  int64_t weight;
};

/// Some terms and filters, at `length` places.
template <class T>
struct Block {
  const T* signal;  ///< Packed.
  const Term* terms;
  int64_t term_count;
  int64_t filters;
  int64_t filter_step;  ///< Between the weights of two filters.
  T* response;          ///< An aligned row for each filter.
  int64_t pitch;        ///< Between those rows.
  int64_t length;
};

/// Tap k at place o meets `signal[o + k * dilation]`.
template <class T>
struct Sliding {
  const T* signal;
  const T* weights;
  int64_t taps;
  int64_t dilation;
};

template <class T>
struct Kernels {
  void (*transfer)(const T* source, T* target, const Transfer& transfer);
  /// Sets each filter's response to its weighted sum of the terms' rows, or adds that to it.
  void (*combine)(const Block<T>& block, const T* weights, bool adds);
  /// Adds to each weight the dot product of its term's row and its filter's response.
  void (*correlate)(const Block<T>& block, T* weights);
  /// The weighted sums at `count` places. It touches nothing beyond them.
  void (*slide)(const Sliding<T>& filter, T* response, int64_t count);
};

template <class T>
Kernels<T> kernels_for(Isa isa);
template <>
Kernels<float> kernels_for(Isa isa);
template <>
Kernels<double> kernels_for(Isa isa);

}  // namespace tenon::cpu::convolution
