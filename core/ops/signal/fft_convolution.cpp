// The FFT's error is the same in every sum, so it would swamp small sums and blur exact ones. Here
// it is used only for the sums where it does neither.
#include <algorithm>
#include <cmath>
#include <tenon/arrange.hpp>
#include <tenon/elementwise.hpp>
#include <tenon/fft.hpp>
#include <tenon/reductions.hpp>
#include <tenon/views.hpp>

#include "ops/math/composing.hpp"
#include "ops/signal/vector_convolution.hpp"

namespace tenon::core {
namespace {

/// The least length from `needed` on that has no factor but 2, 3 and 5, and is even.
std::int64_t smooth_length(std::int64_t needed) {
  std::int64_t best = INT64_MAX;
  for (std::int64_t fives = 1; fives <= needed; fives *= 5) {
    for (std::int64_t odd = fives; odd <= needed; odd *= 3) {
      std::int64_t length = 2 * odd;
      while (length < needed) {
        length *= 2;
      }
      best = std::min(best, length);
    }
  }
  return best;
}

Tensor through_spectrum(const Tensor& a, const Tensor& v, Stretch kept) {
  const FftOptions padded{.n = smooth_length(a.numel() + v.numel() - 1)};
  const Tensor full = is_complex(a.dtype()) ? ifft(fft(a, padded) * fft(v, padded))
                                            : irfft(rfft(a, padded) * rfft(v, padded), padded);
  return full[slice(kept.start, kept.start + kept.count)];
}

/// A power of two, not tiny beside x's `length`, of which every element is a multiple; or 0.
double common_unit(const Tensor& x, double length) {
  for (const double unit : {1.0, std::ldexp(1.0, std::ilogb(length) - 16)}) {
    if (all(round(x / unit) * unit == x).item<bool>()) {
      return unit;
    }
  }
  return 0;
}

/// The FFT's sums in the middle, and direct ones from each end up to the last that is small. Holds
/// nothing if that leaves no middle.
Tensor with_direct_ends(const Tensor& a, const Tensor& v, Stretch kept, double scale) {
  // The rounding of m products is bounded by m epsilons of their magnitudes' sum, and the FFT's
  // error by a few epsilons of `scale`.
  const Tensor is_small =
      through_spectrum(abs(a), abs(v), kept) < 8 * scale / static_cast<double>(v.numel());
  const auto reach = [](const Tensor& half) {
    return max(where(half, arange(1, half.numel() + 1), 0)).item<std::int64_t>();
  };
  const std::int64_t head = reach(is_small[slice(0, kept.count / 2)]);
  const std::int64_t tail = reach(flip(is_small[slice(kept.count / 2, {})]));
  const Stretch middle{kept.start + head, kept.count - head - tail};
  if (middle.count == 0) {
    return {};
  }
  std::vector<Tensor> parts{through_spectrum(a, v, middle)};
  if (head != 0) {
    parts.insert(parts.begin(), convolved_directly(a, v, {kept.start, head}));
  }
  if (tail != 0) {
    parts.push_back(convolved_directly(a, v, {middle.start + middle.count, tail}));
  }
  return concatenate(parts);
}

}  // namespace

double vector_length(const Tensor& x) { return std::sqrt(sum(square(abs(x))).item<double>()); }

Tensor convolved_by_fft(const Tensor& a, const Tensor& v, Stretch kept) {
  // About this many products take as long as one element of one stage of all the FFTs.
  const double advantage = part_dtype(a.dtype()) == float64 ? 100 : 200;
  const auto length = static_cast<double>(a.numel() + v.numel());
  const double products = static_cast<double>(kept.count) * static_cast<double>(v.numel());
  if (products < advantage * length * std::log2(length)) {
    return {};
  }
  const Tensor wide_a = asarray(a, promote_types(a.dtype(), float64));
  const Tensor wide_v = asarray(v, wide_a.dtype());
  const double a_length = vector_length(wide_a);
  const double v_length = vector_length(wide_v);
  if (!std::ranges::all_of(std::array{a_length, v_length},
                           [](double each) { return each > 1e-100 && each < 1e100; })) {
    return {};  // NaN, or near the ends of the range.
  }
  const double scale = a_length * v_length;
  const double unit = common_unit(wide_a, a_length) * common_unit(wide_v, v_length);
  if (unit == 0) {
    const Tensor result = with_direct_ends(wide_a, wide_v, kept, scale);
    return result.defined() ? asarray(result, a.dtype()) : result;
  }
  // Direct sums would be exact. So are these if the error is under half a unit, but rounding has no
  // gradient.
  if (scale / unit > 0x1p44 || a.requires_grad() || v.requires_grad()) {
    return {};
  }
  return asarray((round(through_spectrum(wide_a, wide_v, kept) / unit) * unit) + 0.0, a.dtype());
}

}  // namespace tenon::core
