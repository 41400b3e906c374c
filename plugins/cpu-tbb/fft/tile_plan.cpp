#include "fft/tile_plan.hpp"

#include <algorithm>

#include "fft/roots.hpp"

namespace tenon::cpu::fourier {
namespace {

std::int64_t staged_length(const Extents& extents) {
  const std::int64_t n = extents.core_length();
  const std::int64_t bins = extents.core_bins();
  return prefers_stages(n, bins) ? n : Chirp<double>::padded_length(n, bins);
}

/// Points `from` and `to` at the next `count` lines.
template <class T>
void take_lines(Walk<2>::Cursor& cursor, Walk<2>::Offsets steps, int count, int lanes,
                Lines<const T>& from, Lines<T>& to) {
  int line = 0;
  while (line < count) {
    const std::int64_t run = std::min<std::int64_t>(cursor.run(), count - line);
    const auto [input, output] = cursor.offsets();
    for (std::int64_t i = 0; i < run; ++i, ++line) {
      from.offsets[line] = input + (i * steps[0]);
      to.offsets[line] = output + (i * steps[1]);
    }
    cursor.advance(run);
  }
  for (; line % lanes != 0; ++line) {
    from.offsets[line] = from.offsets[count - 1];
    to.offsets[line] = to.offsets[count - 1];
  }
  from.count = count;
  to.count = count;
}

}  // namespace

template <class T>
TilePlan<T>::TilePlan(Device& device, Extents extents)
    : kernels_(kernels_for<T>(device.isa)), extents_(extents), stages_(staged_length(extents)) {
  if (extents.paired()) {
    untangling_ = untangling_factors<T>(extents.length);
  }
  if (stages_.length != extents.core_length()) {
    chirp_.emplace(extents.core_length(), extents.core_bins(), [&](T* filter, T scale) {
      const std::int64_t pitch = 2 * kernels_.lanes * stages_.length;
      const Scratch<T> tiles(device.pool, 2 * pitch);
      kernels_.load({filter, stages_.length, 2, 2, 1, {}}, {1, 1}, tiles.data(), 0);
      kernels_.transform(stages_, false, tiles.data(), tiles.data() + pitch);
      kernels_.store({filter, stages_.length, 2, 2, 1, {}}, {scale, scale}, tiles.data() + pitch,
                     0);
    });
  }
}

template <class T>
std::size_t TilePlan<T>::bytes() const {
  return stages_.bytes() + (chirp_ ? chirp_->bytes() : 0) + bytes_of(untangling_);
}

template <class T>
void TilePlan<T>::run(Device& device, const Batch<T>& batch) const {
  // Several tiles share the cache lines of a leading axis, or the overhead of short lines.
  const std::int64_t tile_count = (batch.lines.size() + kernels_.lanes - 1) / kernels_.lanes;
  const std::int64_t per_thread = std::max<std::int64_t>(tile_count / device.threads.count(), 1);
  const bool grouped = extents_.length <= (batch.across() ? 16384 : 64);
  const std::int64_t max_tiles = sweep_bytes / (kernels_.lanes * sizeof(T));
  const int tiles_at_once = grouped ? std::min<std::int64_t>(per_thread, max_tiles) : 1;
  const std::int64_t group = tiles_at_once * kernels_.lanes;
  const std::int64_t grain = group * (1 + (elements_per_task / (group * stages_.length)));
  device.threads.parallel_for(batch.lines.size(), grain, [&](std::int64_t begin, std::int64_t end) {
    run_lines(device, batch, begin, end, tiles_at_once);
  });
}

// Every inverse but the Hartley one is the forward transform between two conjugations.
template <class T>
void TilePlan<T>::run_lines(Device& device, const Batch<T>& batch, std::int64_t begin,
                            std::int64_t end, int tiles_at_once) const {
  const int lanes = kernels_.lanes;
  const auto [input, output] = extents_.sides(batch.inverse);
  Lines<const T> from{batch.input, input.length, batch.input_stride, input.parts, 0, {}};
  Lines<T> to{batch.output, output.length, batch.output_stride, output.parts, 0, {}};
  constexpr std::int64_t cached_bytes = 1 << 20;
  from.prefetches =
      batch.lines.size() * extents_.length > cached_bytes / std::int64_t{2 * sizeof(T)};
  to.prefetches = from.prefetches && batch.input != batch.output;
  const T sign = batch.inverse && !extents_.odd_real() ? -1 : 1;
  const T scale = extents_.paired() && !batch.inverse ? batch.scale / 2 : batch.scale;

  // Each tile is transformed into the place of the one before it.
  const std::int64_t pitch = 2 * lanes * (extents_.core_length() + 1);
  const std::int64_t work_size = chirp_ ? 4 * lanes * stages_.length : 0;
  const Scratch<T> tiles(device.pool, ((tiles_at_once + 1) * pitch) + work_size);
  T* const work = tiles.data() + ((tiles_at_once + 1) * pitch);

  Walk<2>::Cursor cursor(batch.lines, begin);
  for (std::int64_t first = begin; first < end; first += from.count) {
    const auto count = static_cast<int>(std::min<std::int64_t>(tiles_at_once * lanes, end - first));
    take_lines(cursor, batch.lines.inner_strides(), count, lanes, from, to);
    kernels_.load(from, {1, sign}, tiles.data() + pitch, pitch);
    T* tile = tiles.data();
    for (int line = 0; line < count; line += lanes, tile += pitch) {
      transform(batch.inverse, tile + pitch, tile, work);
      if (batch.twist != nullptr) {
        kernels_.multiply(tile, batch.twist + (2 * (first + line) * to.length), to.length);
      }
    }
    kernels_.store(to, {scale, sign * scale}, tiles.data(), pitch);
  }
}

/// Overwrites `in`.
template <class T>
void TilePlan<T>::transform(bool inverse, T* in, T* out, T* work) const {
  const int lanes = kernels_.lanes;
  const std::int64_t half = extents_.length / 2;
  if (extents_.paired() && inverse) {
    std::fill_n(in + lanes, lanes, T{0});
    std::fill_n(in + (2 * lanes * half) + lanes, lanes, T{0});
    kernels_.untangle(in, untangling_.data(), half);
    transform_core(in, out, work);
  } else if (extents_.paired()) {
    transform_core(in, out, work);
    std::copy_n(out, 2 * lanes, out + (2 * lanes * half));
    kernels_.untangle(out, untangling_.data(), half);
  } else if (extents_.odd_real() && inverse) {
    kernels_.hartley(in, out, extents_.length);
    transform_core(out, in, work);
    kernels_.hartley(in, out, extents_.length);
  } else {
    transform_core(in, out, work);
  }
}

template <class T>
void TilePlan<T>::transform_core(const T* in, T* out, T* work) const {
  const bool real = extents_.odd_real();
  if (!chirp_) {
    kernels_.transform(stages_, real, in, out);
    return;
  }
  const std::int64_t element = 2 * kernels_.lanes;
  const std::int64_t n = extents_.core_length();
  const std::complex<T>* factors = chirp_->factors.data();
  T* const spectrum = work + (stages_.length * element);
  kernels_.modulate(in, real, 1, factors, work, n);
  std::fill(work + (n * element), spectrum, T{0});
  kernels_.transform(stages_, false, work, spectrum);
  kernels_.modulate(spectrum, false, 1, chirp_->filter.data(), spectrum, stages_.length);
  kernels_.transform(stages_, false, spectrum, work);
  // A second forward transform is the inverse, read backwards.
  std::copy_n(work, element, out);
  kernels_.modulate(spectrum - element, false, -1, factors + 1, out + element,
                    extents_.core_bins() - 1);
  if (real) {
    std::fill_n(out + kernels_.lanes, kernels_.lanes, T{0});
  }
}

template class TilePlan<float>;
template class TilePlan<double>;

}  // namespace tenon::cpu::fourier
