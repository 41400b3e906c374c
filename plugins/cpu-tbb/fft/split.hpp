// The four-step transform. One line, seen as a matrix, is two batches: its columns, then its rows.
#pragma once

#include <cstdint>
#include <vector>

#include "fft/tile_plan.hpp"

namespace tenon::cpu::fourier {

/// The greatest divisor of `n` that is at most its square root.
std::int64_t split_height(std::int64_t n);

template <class T>
class Split {
 public:
  /// For complex lines, or the forward transform of an odd number of reals.
  Split(Device& device, Extents extents);

  /// Both lines are dense, and may be the same if they are complex.
  void run(Device& device, const T* in, T* out, bool inverse, T scale) const;

  [[nodiscard]] std::size_t bytes() const;

 private:
  void run_batches(Device& device, const T* in, T* out, bool inverse, T scale) const;

  TilePlan<T> columns_;
  TilePlan<T> rows_;
  std::vector<T> twist_;
};

}  // namespace tenon::cpu::fourier
