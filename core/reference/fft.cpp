// Every transform as a forward complex one: radix 2, and Bluestein's convolution for other lengths.
#include <algorithm>
#include <bit>
#include <numbers>
#include <span>
#include <tenon/plugin/view.hpp>
#include <vector>

#include "reference/formulas.hpp"
#include "reference/slots.hpp"
#include "reference/walk.hpp"

namespace tenon::reference {
namespace {

using formula::multiply;

/// exp(-2 pi i k / n). Whole quarter turns are exact, which also keeps the angle's error small.
Complex unit_root(std::size_t k, std::size_t n) {
  const double fraction = static_cast<double>(4 * k % n) / static_cast<double>(n);
  Complex root = std::polar(1.0, -std::numbers::pi / 2 * fraction);
  for (std::size_t quarters = 4 * k / n; quarters > 0; --quarters) {
    root = {root.imag(), -root.real()};
  }
  return root;
}

/// The forward transform of a power-of-two length.
class Radix2 {
 public:
  explicit Radix2(std::size_t length) : roots_(length / 2), spare_(length) {
    for (std::size_t k = 0; k < roots_.size(); ++k) {
      roots_[k] = unit_root(k, length);
    }
  }

  /// Stockham's order: each pass merges pairs of transforms, `count` pairs in all.
  void operator()(std::vector<Complex>& x) {
    const std::size_t half = roots_.size();
    for (std::size_t count = half; count > 0; count /= 2) {
      for (std::size_t start = 0; start < half; start += count) {
        for (std::size_t j = 0; j < count; ++j) {
          const Complex even = x[(2 * start) + j];
          const Complex odd = multiply(x[(2 * start) + count + j], roots_[start]);
          spare_[start + j] = even + odd;
          spare_[start + j + half] = even - odd;
        }
      }
      x.swap(spare_);
    }
  }

 private:
  std::vector<Complex> roots_;
  std::vector<Complex> spare_;
};

/// The forward transform of any length. As jk = (j^2 + k^2 - (k - j)^2) / 2, it is a convolution
/// with a chirp, between two multiplications by the conjugate chirp.
class Transform {
 public:
  explicit Transform(std::size_t length)
      : padded_(std::has_single_bit(length) ? length : std::bit_ceil(2 * length)),
        radix2_(padded_) {
    if (padded_ == length) {
      return;
    }
    filter_.resize(padded_);
    std::size_t square = 0;  // j^2, modulo the chirp's period
    for (std::size_t j = 0; j < length; ++j) {
      chirp_.push_back(unit_root(square, 2 * length));
      filter_[j] = std::conj(chirp_[j]) / static_cast<double>(padded_);
      filter_[(padded_ - j) % padded_] = filter_[j];
      square = (square + (2 * j) + 1) % (2 * length);
    }
    radix2_(filter_);
  }

  void operator()(std::vector<Complex>& x) {
    if (chirp_.empty()) {
      return radix2_(x);
    }
    multiply_by(x, chirp_);
    x.resize(padded_);
    radix2_(x);
    multiply_by(x, filter_);
    radix2_(x);
    negate_frequencies(x);
    x.resize(chirp_.size());
    multiply_by(x, chirp_);
  }

  /// Turns a forward transform's result into the inverse transform's.
  static void negate_frequencies(std::vector<Complex>& x) { std::reverse(x.begin() + 1, x.end()); }

 private:
  static void multiply_by(std::vector<Complex>& x, const std::vector<Complex>& factors) {
    for (std::size_t j = 0; j < x.size(); ++j) {
      x[j] = multiply(x[j], factors[j]);
    }
  }

  std::size_t padded_;
  Radix2 radix2_;
  std::vector<Complex> chirp_;
  std::vector<Complex> filter_;
};

/// Completes the spectrum of a real signal from its first half.
void mirror(std::vector<Complex>& bins) {
  const std::size_t n = bins.size();
  bins[0].imag(0);
  for (std::size_t k = 1; k <= n / 2; ++k) {
    bins[n - k] = 2 * k == n ? Complex(bins[k].real()) : std::conj(bins[k]);
  }
}

}  // namespace

void fft(const tenon_call& call) {
  const tenon_fft_params& params = *call.params.fft;
  const tenon_view& input = *call.inputs[0];
  const tenon_view& output = *call.outputs[0];
  const std::uint32_t inner = plugin::only_axis(params.axis);
  Reader<Complex> x(input, inner);
  Writer<Complex> y(output, inner);
  Transform transform(params.length);
  std::vector<Complex> line(params.length);
  for (std::int64_t lines = plugin::extent(input, ~inner); lines > 0; --lines) {
    x.fill(std::span(line).first(input.shape[params.axis]));
    if (params.kind == TENON_FFT_REAL_INVERSE) {
      mirror(line);
    }
    transform(line);
    if (params.kind == TENON_FFT_INVERSE || params.kind == TENON_FFT_REAL_INVERSE) {
      Transform::negate_frequencies(line);
    }
    for (std::int64_t k = 0; k < output.shape[params.axis]; ++k) {
      y.put(line[k] * params.scale);
    }
  }
}

}  // namespace tenon::reference
