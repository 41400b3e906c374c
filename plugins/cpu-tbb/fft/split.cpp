#include "fft/split.hpp"

#include <algorithm>
#include <cmath>

#include "fft/roots.hpp"

namespace tenon::cpu::fourier {

std::int64_t split_height(std::int64_t n) {
  auto height = static_cast<std::int64_t>(std::sqrt(static_cast<double>(n)));
  while (n % height != 0) {
    --height;
  }
  return height;
}

template <class T>
Split<T>::Split(Device& device, Extents extents)
    : columns_(device, {split_height(extents.length), extents.real}),
      rows_(device, {extents.length / columns_.extents().length, false}) {
  const int lanes = kernels_for<T>(device.isa).lanes;
  const std::int64_t bins = columns_.extents().bins();
  const std::int64_t width = rows_.extents().length;
  const std::int64_t tile_count = (width + lanes - 1) / lanes;
  const Roots roots(extents.length);
  twist_.resize(2 * tile_count * lanes * bins);
  const std::int64_t grain = 1 + (elements_per_task / (lanes * bins));
  device.threads.parallel_for(tile_count, grain, [&](std::int64_t begin, std::int64_t end) {
    T* element = twist_.data() + (2 * begin * lanes * bins);
    for (std::int64_t tile = begin; tile < end; ++tile) {
      for (std::int64_t k = 0; k < bins; ++k, element += 2 * lanes) {
        for (int lane = 0; lane < lanes; ++lane) {
          const std::complex<T> root = roots.at<T>(k * std::min((tile * lanes) + lane, width - 1));
          element[lane] = root.real();
          element[lanes + lane] = root.imag();
        }
      }
    }
  });
}

template <class T>
std::size_t Split<T>::bytes() const {
  return columns_.bytes() + rows_.bytes() + bytes_of(twist_);
}

template <class T>
void Split<T>::run(Device& device, const T* in, T* out, bool inverse, T scale) const {
  if (!columns_.extents().real) {
    run_batches(device, in, out, inverse, scale);
    return;
  }
  // Real columns give the left half of the spectrum's matrix, whose top half is wanted instead.
  const std::int64_t height = columns_.extents().length;
  const std::int64_t bins = columns_.extents().bins();
  const std::int64_t width = rows_.extents().length;
  const Scratch<std::complex<T>> left(device.pool, width * bins);
  run_batches(device, in, reinterpret_cast<T*>(left.data()), inverse, scale);
  const std::int64_t grain = 1 + (4 * elements_per_task / height);
  device.threads.parallel_for((width / 2) + 1, grain, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t row = begin; row < end; ++row) {
      auto* to = reinterpret_cast<std::complex<T>*>(out) + (row * height);
      std::copy_n(&left[row * bins], bins, to);
      for (std::int64_t k = bins; row < width / 2 && k < height; ++k) {
        to[k] = std::conj(left[((width - 1 - row) * bins) + height - k]);
      }
    }
  });
  out[1] = 0;
}

template <class T>
void Split<T>::run_batches(Device& device, const T* in, T* out, bool inverse, T scale) const {
  const std::int64_t parts = columns_.extents().real ? 1 : 2;
  const std::int64_t bins = columns_.extents().bins();
  const std::int64_t width = rows_.extents().length;
  // An odd number of cache lines, so that a walk down the matrix meets every set of the cache.
  constexpr std::int64_t cache_line = 64 / sizeof(T);
  const std::int64_t pitch = ((((2 * bins) + cache_line - 1) / cache_line) | 1) * cache_line;
  const Scratch<T> middle(device.pool, width * pitch);

  Walk<2> columns;
  columns.add_axis(width, {parts, pitch});
  columns_.run(device, {in, parts * width, middle.data(), 2, columns, inverse, 1, twist_.data()});
  Walk<2> rows;
  rows.add_axis(bins, {2, 2});
  rows_.run(device, {middle.data(), pitch, out, 2 * bins, rows, inverse, scale});
}

template class Split<float>;
template class Split<double>;

}  // namespace tenon::cpu::fourier
