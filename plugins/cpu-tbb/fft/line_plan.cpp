#include "fft/line_plan.hpp"

#include <algorithm>
#include <cstring>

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

/// How many strided lines are copied together, so that they share the cache lines they lie in.
constexpr std::int64_t strided_group = 4;

/// One side of some lines of `length` elements. Distances are in scalars.
template <class T>
struct Side {
  std::int64_t length;
  int parts;
  T* data;
  std::int64_t stride;
  std::int64_t step;  ///< From one line to the next.

  [[nodiscard]] bool dense() const { return stride == parts; }
  /// The same lines, one after another in other memory.
  template <class U>
  [[nodiscard]] Side<U> packed_at(U* memory) const {
    return {length, parts, memory, parts, length * parts};
  }
};

template <int parts, class T>
void copy_elements(const Side<const T>& from, const Side<T>& to, std::int64_t line,
                   std::int64_t begin, std::int64_t end) {
  const T* source = from.data + (line * from.step);
  T* target = to.data + (line * to.step);
  const std::int64_t from_stride = from.stride;
  const std::int64_t to_stride = to.stride;
#pragma GCC unroll 4
  for (std::int64_t j = begin; j < end; ++j) {
    std::memcpy(target + (j * to_stride), source + (j * from_stride), parts * sizeof(T));
  }
}

template <class T>
void copy_lines(Device& device, Side<const T> from, Side<T> to, std::int64_t count) {
  constexpr std::int64_t stretch = 64;
  const auto copy = from.parts == 1 ? copy_elements<1, T> : copy_elements<2, T>;
  device.threads.parallel_for(from.length, pass_grain, [&](std::int64_t begin, std::int64_t end) {
    for (; begin < end; begin += stretch) {
      for (std::int64_t line = 0; line < count; ++line) {
        copy(from, to, line, begin, std::min(begin + stretch, end));
      }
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
    : kernels_(kernels_for<T>(device.isa)), extents_(extents) {
  const Extents smooth = split_extents(extents);
  if (Strands<T>::suit(smooth.length, kernels_.lanes)) {
    strands_.emplace(device, smooth.length);
  } else {
    split_.emplace(device, smooth);
  }
  if (extents.paired()) {
    untangling_ = untangling_factors<T>(extents.length);
  }
  if (!splits_well(extents.core_length())) {
    chirp_.emplace(extents.core_length(), extents.core_bins(), [&](T* filter, T scale) {
      transform_smooth(device, filter, filter, false, scale);
    });
  }
}

template <class T>
std::size_t LinePlan<T>::bytes() const {
  return (strands_ ? strands_->bytes() : 0) + (split_ ? split_->bytes() : 0) +
         (chirp_ ? chirp_->bytes() : 0) + bytes_of(untangling_);
}

/// Whether the lines go straight to an output that the cache would not keep. Then it need not be
/// fetched just to be overwritten.
template <class T>
bool LinePlan<T>::streams(const Batch<T>& batch) const {
  constexpr std::int64_t fewest_elements = (12 << 20) / (2 * sizeof(T));
  return !chirp_ && !extents_.real && batch.input_stride == 2 && batch.output_stride == 2 &&
         batch.input != batch.output && batch.lines.size() * extents_.length >= fewest_elements;
}

template <class T>
void LinePlan<T>::run(Device& device, const Batch<T>& batch) const {
  const Walk<2>::Offsets steps = batch.lines.inner_strides();
  const std::int64_t group = batch.across() ? strided_group : 1;
  const std::int64_t grain = group * (1 + (elements_per_task / (group * extents_.length)));
  const Strands<T>* streaming = strands_ && streams(batch) ? &*strands_ : nullptr;
  const auto run_lines = [&](const Walk<2>::Offsets& offsets, std::int64_t count) {
    const T* in = batch.input + offsets[0];
    T* out = batch.output + offsets[1];
    for (std::int64_t line = 0; streaming != nullptr && line < count; ++line) {
      streaming->run(device, in + (line * steps[0]), out + (line * steps[1]), batch.inverse,
                     batch.scale, true);
    }
    for (std::int64_t first = 0; streaming == nullptr && first < count; first += group) {
      run_group(device, batch, in + (first * steps[0]), out + (first * steps[1]),
                std::min(group, count - first));
    }
  };
  device.threads.parallel_for(batch.lines.size(), grain, [&](std::int64_t begin, std::int64_t end) {
    batch.lines.for_each_run(begin, end, run_lines);
    if (streaming != nullptr) {
      Strands<T>::flush();
    }
  });
}

/// Strided lines go by way of dense copies.
template <class T>
void LinePlan<T>::run_group(Device& device, const Batch<T>& batch, const T* in, T* out,
                            std::int64_t count) const {
  const auto [input, output] = extents_.sides(batch.inverse);
  const Walk<2>::Offsets steps = batch.lines.inner_strides();
  const Side<const T> given{input.length, input.parts, in, batch.input_stride, steps[0]};
  const Side<T> wanted{output.length, output.parts, out, batch.output_stride, steps[1]};
  Side<const T> from = given;
  Side<T> to = wanted;
  std::optional<Scratch<T>> dense_in;
  std::optional<Scratch<T>> dense_out;
  if (!given.dense()) {
    dense_in.emplace(device.pool, count * input.length * input.parts);
    copy_lines(device, given, given.packed_at(dense_in->data()), count);
    from = given.template packed_at<const T>(dense_in->data());
  }
  if (!wanted.dense()) {
    dense_out.emplace(device.pool, count * output.length * output.parts);
    to = wanted.packed_at(dense_out->data());
  }
  const std::int64_t grain = 1 + (elements_per_task / extents_.length);
  device.threads.parallel_for(count, grain, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t line = begin; line < end; ++line) {
      transform(device, from.data + (line * from.step), to.data + (line * to.step), batch.inverse,
                batch.scale);
    }
  });
  if (!wanted.dense()) {
    copy_lines(device, wanted.template packed_at<const T>(to.data), wanted, count);
  }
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
void LinePlan<T>::transform_smooth(Device& device, const T* in, T* out, bool inverse,
                                   T scale) const {
  if (strands_) {
    strands_->run(device, in, out, inverse, scale);
  } else if (split_) {
    split_->run(device, in, out, inverse, scale);
  }
}

template <class T>
void LinePlan<T>::transform_core(Device& device, const T* in, T* out, bool inverse, T scale) const {
  if (!chirp_) {
    transform_smooth(device, in, out, inverse, scale);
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
    copy_lines<T>(device, {n, 1, in, 1, 0}, {n, 1, work, 2, 0}, 1);
    in = work;
  }
  modulate(in, chirp_->factors.data(), work, n);
  std::fill(work + (2 * n), work + (2 * padded), T{0});
  transform_smooth(device, work, work, inverse, 1);
  modulate(work, chirp_->filter.data(), work, padded);
  transform_smooth(device, work, work, !inverse, scale);
  modulate(work, chirp_->factors.data(), out, extents_.core_bins());
  if (extents_.odd_real()) {
    out[1] = 0;
  }
}

template class LinePlan<float>;
template class LinePlan<double>;

}  // namespace tenon::cpu::fourier
