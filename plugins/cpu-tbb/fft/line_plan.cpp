#include "fft/line_plan.hpp"

#include <algorithm>

#include "fft/roots.hpp"

namespace tenon::cpu::fourier {
namespace {

/// For passes that do little to each element. A multiple of every vector's lanes.
constexpr std::int64_t pass_grain = 4 * elements_per_task;

/// Whether `n` has two factors that fill tiles and fit in the cache.
bool splits_well(std::int64_t n) {
  const std::int64_t height = split_height(n);
  return height >= 3 && n / height <= std::max<std::int64_t>(8192, 16 * height);
}

Extents split_extents(const Extents& extents) {
  const std::int64_t n = extents.core_length();
  if (splits_well(n)) {
    return {n, extents.odd_real()};
  }
  return {Chirp<double>::padded_length(n, extents.core_bins()), false};
}

/// Strides are in scalars, and an element has `parts` of them.
template <class T>
void copy_line(Device& device, const T* from, std::int64_t from_stride, T* to,
               std::int64_t to_stride, std::int64_t count, int parts) {
  device.threads.parallel_for(count, pass_grain, [=](std::int64_t begin, std::int64_t end) {
    for (std::int64_t j = begin; j < end; ++j) {
      to[j * to_stride] = from[j * from_stride];
      to[(j * to_stride) + parts - 1] = from[(j * from_stride) + parts - 1];
    }
  });
}

/// As the kernel of that name, along a line.
template <class T>
void hartley(Device& device, const T* in, T* out, std::int64_t n) {
  out[0] = in[0];
  device.threads.parallel_for(n / 2, pass_grain, [=](std::int64_t begin, std::int64_t end) {
    for (std::int64_t k = begin + 1; k <= end; ++k) {
      out[k] = in[2 * k] - in[(2 * k) + 1];
      out[n - k] = in[2 * k] + in[(2 * k) + 1];
    }
  });
}

}  // namespace

template <class T>
LinePlan<T>::LinePlan(Device& device, Extents extents)
    : kernels_(kernels_for<T>(device.isa)),
      extents_(extents),
      split_(device, split_extents(extents)) {
  if (extents.paired()) {
    untangling_ = untangling_factors<T>(extents.length);
  }
  if (!splits_well(extents.core_length())) {
    chirp_.emplace(extents.core_length(), extents.core_bins(),
                   [&](T* filter, T scale) { split_.run(device, filter, filter, false, scale); });
  }
}

template <class T>
std::size_t LinePlan<T>::bytes() const {
  return split_.bytes() + (chirp_ ? chirp_->bytes() : 0) + bytes_of(untangling_);
}

template <class T>
void LinePlan<T>::run(Device& device, const Batch<T>& batch) const {
  const std::int64_t grain = 1 + (elements_per_task / extents_.length);
  device.threads.parallel_for(batch.lines.size(), grain, [&](std::int64_t begin, std::int64_t end) {
    Walk<2>::Cursor cursor(batch.lines, begin);
    for (std::int64_t line = begin; line < end; ++line, cursor.advance()) {
      run_line(device, batch, batch.input + cursor.offsets()[0],
               batch.output + cursor.offsets()[1]);
    }
  });
}

/// A strided line goes by way of a dense copy.
template <class T>
void LinePlan<T>::run_line(Device& device, const Batch<T>& batch, const T* in, T* out) const {
  const int in_parts = extents_.real && !batch.inverse ? 1 : 2;
  const int out_parts = extents_.real && batch.inverse ? 1 : 2;
  std::optional<Scratch<T>> dense_in;
  if (batch.input_stride != in_parts) {
    const std::int64_t count = batch.inverse ? extents_.bins() : extents_.length;
    dense_in.emplace(device.pool, count * in_parts);
    copy_line(device, in, batch.input_stride, dense_in->data(), in_parts, count, in_parts);
    in = dense_in->data();
  }
  if (batch.output_stride == out_parts) {
    transform(device, in, out, batch.inverse, batch.scale);
    return;
  }
  const std::int64_t count = batch.inverse ? extents_.length : extents_.bins();
  const Scratch<T> dense_out(device.pool, count * out_parts);
  transform(device, in, dense_out.data(), batch.inverse, batch.scale);
  copy_line(device, dense_out.data(), out_parts, out, batch.output_stride, count, out_parts);
}

template <class T>
void LinePlan<T>::transform(Device& device, const T* in, T* out, bool inverse, T scale) const {
  const std::int64_t n = extents_.length;
  if (extents_.paired() && inverse) {
    untangle(device, in, out, inverse);
    out[0] = in[0] + in[n];
    out[1] = in[0] - in[n];
    transform_core(device, out, out, inverse, scale);
  } else if (extents_.paired()) {
    transform_core(device, in, out, inverse, scale / 2);
    untangle(device, out, out, inverse);
    out[n] = 2 * (out[0] - out[1]);
    out[0] = 2 * (out[0] + out[1]);
    out[n + 1] = 0;
    out[1] = 0;
  } else if (extents_.odd_real() && inverse) {
    const Scratch<T> spectrum(device.pool, 2 * extents_.bins());
    hartley(device, in, out, n);
    transform_core(device, out, spectrum.data(), false, scale);
    hartley(device, spectrum.data(), out, n);
  } else {
    transform_core(device, in, out, inverse, scale);
  }
}

/// All but the first and the last bin, which are real.
template <class T>
void LinePlan<T>::untangle(Device& device, const T* in, T* out, bool inverse) const {
  const std::int64_t half = extents_.length / 2;
  device.threads.parallel_for(half / 2, pass_grain, [&](std::int64_t begin, std::int64_t end) {
    kernels_.untangle_line(in, untangling_.data(), inverse ? -1 : 1, out, half, begin + 1, end + 1);
  });
}

template <class T>
void LinePlan<T>::transform_core(Device& device, const T* in, T* out, bool inverse, T scale) const {
  if (!chirp_) {
    split_.run(device, in, out, inverse, scale);
    return;
  }
  // The inverse is the same convolution with every table conjugated.
  const Gain<T> gain{1, inverse ? T{-1} : T{1}};
  const auto modulate = [&](const T* from, const std::complex<T>* by, T* to, std::int64_t count) {
    device.threads.parallel_for(count, pass_grain, [&](std::int64_t begin, std::int64_t end) {
      kernels_.modulate_line(from + (2 * begin), by + begin, gain, to + (2 * begin), end - begin);
    });
  };
  const std::int64_t n = extents_.core_length();
  const auto padded = static_cast<std::int64_t>(chirp_->filter.size());
  const Scratch<T> scratch(device.pool, 2 * padded);
  T* const work = scratch.data();
  if (extents_.odd_real()) {
    std::fill_n(work, 2 * n, T{0});
    copy_line(device, in, 1, work, 2, n, 1);
    in = work;
  }
  modulate(in, chirp_->factors.data(), work, n);
  std::fill(work + (2 * n), work + (2 * padded), T{0});
  split_.run(device, work, work, inverse, 1);
  modulate(work, chirp_->filter.data(), work, padded);
  split_.run(device, work, work, !inverse, scale);
  modulate(work, chirp_->factors.data(), out, extents_.core_bins());
  if (extents_.odd_real()) {
    out[1] = 0;
  }
}

template class LinePlan<float>;
template class LinePlan<double>;

}  // namespace tenon::cpu::fourier
