#include "fft/roots.hpp"

#include <bit>
#include <cmath>
#include <numbers>

namespace tenon::cpu::fourier {

// The tables cover the first octant, in steps of a quarter turn over n. Symmetry gives the rest,
// and so the roots on the axes are exact.
Roots::Roots(std::int64_t n)
    : n_(n), fine_bits_((std::bit_width(static_cast<std::uint64_t>(n)) - 1) / 2) {
  const long double step = std::numbers::pi_v<long double> / 2 / n;
  const std::int64_t fine_count = std::int64_t{1} << fine_bits_;
  for (std::int64_t i = 0; i < fine_count; ++i) {
    const long double half_sine = std::sin(step * i / 2);
    fine_minus_one_.emplace_back(-2 * half_sine * half_sine, std::sin(step * i));
  }
  for (std::int64_t i = 0; i <= n / 2; i += fine_count) {
    const std::complex<long double> exact = std::polar(1.0L, step * i);
    const std::complex<double> value(exact);
    coarse_.push_back({value, std::complex<double>(exact - std::complex<long double>(value))});
  }
}

std::complex<double> Roots::root(std::int64_t k) const {
  const std::int64_t quadrant = 4 * k / n_;
  const std::int64_t within = 4 * k % n_;
  const bool second_octant = 2 * within > n_;
  const auto steps = static_cast<std::uint64_t>(second_octant ? n_ - within : within);
  const Coarse& coarse = coarse_[steps >> fine_bits_];
  const std::complex<double> fine = fine_minus_one_[steps & (fine_minus_one_.size() - 1)];
  const std::complex<double> point = coarse.value + (coarse.rounding_error + (coarse.value * fine));
  const double cosine = second_octant ? point.imag() : point.real();
  const double sine = second_octant ? point.real() : point.imag();
  switch (quadrant) {
    case 0:
      return {cosine, -sine};
    case 1:
      return {-sine, -cosine};
    case 2:
      return {-cosine, sine};
    default:
      return {sine, cosine};
  }
}

}  // namespace tenon::cpu::fourier
