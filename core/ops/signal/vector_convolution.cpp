#include "ops/signal/vector_convolution.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tenon/arrange.hpp>
#include <tenon/convolution.hpp>
#include <tenon/elementwise.hpp>
#include <tenon/reductions.hpp>
#include <tenon/signal.hpp>
#include <tenon/views.hpp>

#include "fusion/deferred.hpp"
#include "ops/at_once.hpp"
#include "ops/index/at_hand.hpp"
#include "ops/index/positions.hpp"
#include "ops/math/composing.hpp"

namespace tenon {
namespace core {
namespace {

/// `conv` of one sample, as (filters, count).
Tensor slid(const Tensor& signal, const Tensor& taps, const ConvolutionOptions& options,
            std::int64_t count) {
  // A few long sums are dot products, which is what the filters' transpose computes.
  if (count < 64 && count < taps.size(-1)) {
    const Tensor sums =
        conv_transpose_filters(swapaxes(signal, 0, 1), swapaxes(taps, 0, 1), {count}, options);
    return squeeze(sums, 1);
  }
  return conv(signal, taps, options)[0];
}

/// Never multiplies v by the zeros beyond a's ends.
Tensor convolved_tap_by_tap(const Tensor& a, const Tensor& v, Stretch kept) {
  const Tensor total = zeros({a.numel() + v.numel() - 1}, a.dtype());
  for (std::int64_t k = 0; k < v.numel(); ++k) {
    total[slice(k, k + a.numel())] += a * v[k];
  }
  return total[slice(kept.start, kept.start + kept.count)];
}

/// Of a vector. For a short one on the host, looking is quicker than two kernels.
bool is_all_finite(const Tensor& v) {
  const View& view = data(v);
  if (v.numel() > 1024 || !view.storage->is_at_hand()) {
    return all(isfinite(v)).item<bool>();
  }
  const void* first = static_cast<const std::byte*>(view.storage->host_copy()) + view.offset;
  const std::int64_t parts = is_complex(view.dtype) ? 2 : 1;
  const auto look_at = [&](const auto* part) {
    bool is_finite = true;
    for (std::int64_t i = 0; i < view.shape[0]; ++i) {
      const std::int64_t place = i * view.strides[0] * parts;
      is_finite = is_finite && std::isfinite(part[place]) && std::isfinite(part[place + parts - 1]);
    }
    return is_finite;
  };
  return part_dtype(view.dtype) == float32 ? look_at(static_cast<const float*>(first))
                                           : look_at(static_cast<const double*>(first));
}

/// The sums as one plain call of the kernel, with none of `conv`'s preparations. For a complex
/// signal, its interleaved parts meet one `part` of the taps. Holds nothing unless the call is
/// plain.
Tensor slid_at_once(const Request& request, const View& a, const View& v, Stretch kept,
                    std::int64_t part) {
  const DType dtype = part_dtype(a.dtype);
  const std::int64_t parts = is_complex(a.dtype) ? 2 : 1;
  const std::int64_t last = v.shape[0] - 1;
  const std::int64_t step = v.strides[0] * parts;
  const View signal{a.storage,
                    dtype,
                    {1, 1, a.shape[0] * parts},
                    {0, 0, parts == 1 ? a.strides[0] : 1},
                    a.offset};
  const View taps{v.storage,
                  dtype,
                  {1, 1, last + 1},
                  {0, 0, -step},
                  v.offset + (((last * step) + part) * itemsize(dtype))};
  const std::int64_t stride = 1;
  const std::int64_t padding = (last - kept.start) * parts;
  const tenon_convolve_params params{sizeof params, TENON_CONVOLVE_RESPONSE, 1, 1, &stride, &parts,
                                     &padding};
  const Tensor sums =
      compute_at_once(request, {TENON_SLOT_CONVOLVE, dtype, {&signal, &taps}, &params},
                      {1, 1, kept.count * parts}, dtype);
  return sums.defined() ? view_of(sums, {data(sums).storage, dtype, {sums.numel()}, {1}}) : sums;
}

/// Holds nothing unless the calls are plain. A few very long sums are left to threads that share
/// each.
Tensor convolved_at_once(const Request& request, const Tensor& a, const Tensor& v, Stretch kept) {
  if ((kept.count < 64 && v.numel() > 65536) || (is_complex(a.dtype()) && !a.is_contiguous())) {
    return {};
  }
  Tensor by_real = slid_at_once(request, data(a), data(v), kept, 0);
  if (!is_complex(a.dtype()) || !by_real.defined()) {
    return by_real;
  }
  Tensor by_imag = slid_at_once(request, data(a), data(v), kept, 1);
  if (!by_imag.defined()) {
    return by_imag;
  }
  const Slice reals = slice(0, {}, 2);
  const Slice imags = slice(1, {}, 2);
  return make_complex(by_real[reals] - by_imag[imags], by_real[imags] + by_imag[reals]);
}

Tensor convolved_floats(const Request& request, const Tensor& a, const Tensor& v, Stretch kept) {
  if (Tensor quick = convolved_by_fft(a, v, kept); quick.defined()) {
    return quick;
  }
  const bool meets_padding = kept.count > a.numel() - v.numel() + 1;
  evaluate(data(a).storage);
  evaluate(data(v).storage);
  if (meets_padding && !is_all_finite(v)) {
    return convolved_tap_by_tap(a, v, kept);
  }
  Tensor sums = convolved_at_once(request, a, v, kept);
  return sums.defined() ? std::move(sums) : convolved_directly(a, v, kept);
}

/// Of float64. For a short vector on the host, looking is quicker than the kernels.
double length_of(const Tensor& v) {
  const std::span<const double> seen = at_hand<double>(v);
  return seen.empty() || seen.size() > 1024
             ? vector_length(v)
             : std::sqrt(std::transform_reduce(seen.begin(), seen.end(), seen.begin(), 0.0));
}

/// In float64 if that holds every partial sum exactly, since its kernels are the quicker.
Tensor convolved_integers(const Request& request, const Tensor& a, const Tensor& v, Stretch kept) {
  const Tensor wide_a = astype(a, float64);
  const Tensor wide_v = astype(v, float64);
  if (length_of(wide_a) * length_of(wide_v) < 0x1p52) {
    return asarray(astype(convolved_floats(request, wide_a, wide_v, kept), int64), a.dtype());
  }
  return convolved_directly(a, v, kept);
}

/// With `correlates`, the second vector is reversed and conjugated.
Tensor convolved_vectors(std::string_view op, const Tensor& first, const Tensor& second,
                         ConvolveMode mode, bool correlates) {
  const Composing call(op, TENON_SLOT_CONVOLVE, {&first, &second});
  if (first.rank() > 1 || second.rank() > 1 || first.numel() == 0 || second.numel() == 0) {
    fail<ShapeError>("{}: expected two vectors that are not empty, got shapes {} and {}", call.op(),
                     first.shape(), second.shape());
  }
  const DType dtype = promote_types(first.dtype(), second.dtype());
  const DType working = is_half(dtype) ? float32 : dtype;
  const auto prepared = [&](const Tensor& x) {
    return x.dtype() == working ? as_vector(x) : astype(as_vector(x), working);
  };
  Tensor a = prepared(first);
  Tensor v = prepared(second);
  if (correlates) {
    v = is_complex(dtype) ? flip(conj(v)) : flip(v);
  }
  const bool swaps = v.numel() > a.numel();
  if (swaps) {
    std::swap(a, v);
  }
  const std::int64_t n = a.numel();
  const std::int64_t m = v.numel();
  Stretch kept{0, n + m - 1};
  if (mode == ConvolveMode::same) {
    kept = {swaps && correlates ? m / 2 : (m - 1) / 2, n};
  } else if (mode == ConvolveMode::valid) {
    kept = {m - 1, n - m + 1};
  }
  if (!is_inexact(dtype)) {
    return convolved_integers(call.request(), a, v, kept);
  }
  Tensor sums = convolved_floats(call.request(), a, v, kept);
  return dtype == working ? std::move(sums) : astype(sums, dtype);
}

}  // namespace

Tensor convolved_directly(const Tensor& a, const Tensor& v, Stretch kept) {
  // Only these taps, and these samples, are terms of the sums that are kept.
  const std::int64_t end = kept.start + kept.count;
  const std::int64_t first_tap = std::max<std::int64_t>(kept.start - a.numel() + 1, 0);
  const std::int64_t end_tap = std::min(v.numel(), end);
  const std::int64_t first = kept.start - end_tap + 1;
  const Tensor signal = a[slice(std::max<std::int64_t>(first, 0), end - first_tap)];
  const Tensor taps = flip(v[slice(first_tap, end_tap)]);
  const ConvolutionOptions options{
      .padding = {std::max<std::int64_t>(-first, 0)},
      .padding_after = {std::max<std::int64_t>(end - first_tap - a.numel(), 0)}};
  if (!is_complex(a.dtype())) {
    return slid(expand_dims(signal, {0, 1}), expand_dims(taps, {0, 1}), options, kept.count)[0];
  }
  // The parts are two real channels.
  const Tensor mixing = stack({stack({real(taps), -imag(taps)}), stack({imag(taps), real(taps)})});
  const Tensor parts =
      slid(expand_dims(stack({real(signal), imag(signal)})), mixing, options, kept.count);
  return make_complex(parts[0], parts[1]);
}

}  // namespace core

Tensor convolve(const Tensor& a, const Tensor& v, ConvolveMode mode) {
  return core::convolved_vectors("convolve", a, v, mode, false);
}

Tensor correlate(const Tensor& a, const Tensor& v, ConvolveMode mode) {
  return core::convolved_vectors("correlate", a, v, mode, true);
}

}  // namespace tenon
