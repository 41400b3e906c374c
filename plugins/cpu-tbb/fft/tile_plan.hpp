// Many lines of a moderate length, transformed a tile at a time.
#pragma once

#include <array>
#include <complex>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <vector>

#include "device/device.hpp"
#include "device/walk.hpp"
#include "fft/chirp.hpp"
#include "fft/kernels.hpp"
#include "fft/plan_cache.hpp"
#include "fft/stages.hpp"

namespace tenon::cpu::fourier {

/// About as many elements as make it worth waking another thread.
inline constexpr std::int64_t elements_per_task = 8192;

/// The sizes in a transform of n real or complex samples.
struct Extents {
  Extents(std::int64_t n, bool is_real) : length(n), real(is_real) {}

  /// An even number of reals is transformed as half as many complex numbers, then untangled.
  [[nodiscard]] bool paired() const { return real && length % 2 == 0; }
  /// An odd number has kernels of its own, and goes back by way of the Hartley transform, which
  /// is its own inverse.
  [[nodiscard]] bool odd_real() const { return real && length % 2 == 1; }

  [[nodiscard]] std::int64_t bins() const { return real ? (length / 2) + 1 : length; }
  /// The forward transform at the core of either direction.
  [[nodiscard]] std::int64_t core_length() const { return paired() ? length / 2 : length; }
  [[nodiscard]] std::int64_t core_bins() const { return paired() ? length / 2 : bins(); }

  /// A line's elements, and the scalars in each.
  struct Form {
    std::int64_t length;
    int parts;
  };
  /// Those of the input, then of the output.
  [[nodiscard]] std::array<Form, 2> sides(bool inverse) const {
    const Form samples{length, real ? 1 : 2};
    const Form spectrum{bins(), 2};
    return inverse ? std::array{spectrum, samples} : std::array{samples, spectrum};
  }

  std::int64_t length;
  bool real;
};

/// Lines to transform. Distances are in scalars. The output may be exactly the input.
template <class T>
struct Batch {
  const T* input;
  std::int64_t input_stride;
  T* output;
  std::int64_t output_stride;
  const Walk<2>& lines;
  bool inverse;
  T scale;
  /// If not null, a tile of factors for each tile of lines, which multiply the spectra.
  const T* twist = nullptr;

  /// Whether the next line is nearer than the next element, as along a leading axis.
  [[nodiscard]] bool across() const {
    return std::abs(lines.inner_strides()[0]) < std::abs(input_stride) ||
           std::abs(lines.inner_strides()[1]) < std::abs(output_stride);
  }
};

template <class T>
class TilePlan final : public Plan {
 public:
  TilePlan(Device& device, Extents extents);

  void run(Device& device, const Batch<T>& batch) const;

  [[nodiscard]] const Extents& extents() const { return extents_; }
  [[nodiscard]] std::size_t bytes() const override;

 private:
  void run_lines(Device& device, const Batch<T>& batch, std::int64_t begin, std::int64_t end,
                 int tiles_at_once) const;
  void transform(bool inverse, T* in, T* out, T* work) const;
  void transform_core(const T* in, T* out, T* work) const;

  const Kernels<T>& kernels_;
  Extents extents_;
  Stages<T> stages_;  ///< Of the core's length, or of the chirp's.
  std::optional<Chirp<T>> chirp_;
  std::vector<std::complex<T>> untangling_;
};

}  // namespace tenon::cpu::fourier
