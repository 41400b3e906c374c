// A line that fits in the cache, as one tile: lane l holds elements l, l + lanes, and so on.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "device/device.hpp"
#include "fft/kernels.hpp"

namespace tenon::cpu::fourier {

template <class T>
class Strands {
 public:
  static bool suit(std::int64_t n, int lanes);

  Strands(Device& device, std::int64_t n);

  /// Both lines are dense, and may be the same. If it `streams`, the output may pass by the cache,
  /// and other threads see it only after `flush`.
  void run(Device& device, const T* in, T* out, bool inverse, T scale, bool streams = false) const;
  static void flush();

  [[nodiscard]] std::size_t bytes() const;

 private:
  /// A vector's worth, aligned so that none straddles two cache lines.
  struct alignas(max_vector_bytes) Factors {
    std::array<T, max_vector_bytes / sizeof(T)> values;
  };

  const Kernels<T>& kernels_;
  Stages<T> stages_;
  std::vector<Factors> twiddles_;
};

}  // namespace tenon::cpu::fourier
