// Lines that are too few to fill a tile, or too long for one in the cache, one at a time.
#pragma once

#include <complex>
#include <cstdint>
#include <optional>
#include <vector>

#include "fft/split.hpp"
#include "fft/strands.hpp"

namespace tenon::cpu::fourier {

template <class T>
class LinePlan final : public Plan {
 public:
  LinePlan(Device& device, Extents extents);

  void run(Device& device, const Batch<T>& batch) const;

  [[nodiscard]] std::size_t bytes() const override;

 private:
  [[nodiscard]] bool streams(const Batch<T>& batch) const;
  void run_group(Device& device, const Batch<T>& batch, const T* in, T* out,
                 std::int64_t count) const;
  void transform(Device& device, const T* in, T* out, bool inverse, T scale) const;
  void transform_core(Device& device, const T* in, T* out, bool inverse, T scale) const;
  void transform_smooth(Device& device, const T* in, T* out, bool inverse, T scale) const;
  void untangle(Device& device, const T* in, T* out, bool inverse) const;

  const Kernels<T>& kernels_;
  Extents extents_;
  // One of these two has the core's length, or the chirp's.
  std::optional<Strands<T>> strands_;
  std::optional<Split<T>> split_;
  std::optional<Chirp<T>> chirp_;
  std::vector<std::complex<T>> untangling_;
};

}  // namespace tenon::cpu::fourier
