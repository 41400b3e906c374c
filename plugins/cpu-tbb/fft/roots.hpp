// Roots of unity, which decide a transform's accuracy.
#pragma once

#include <complex>
#include <cstdint>
#include <vector>

namespace tenon::cpu::fourier {

/// The n-th roots of unity, to about half an ulp, from two tables of about sqrt(n) entries.
class Roots {
 public:
  explicit Roots(std::int64_t n);

  /// exp(-2 pi i k / n), for k in [0, n).
  template <class T>
  [[nodiscard]] std::complex<T> at(std::int64_t k) const {
    return std::complex<T>(root(k));
  }

 private:
  [[nodiscard]] std::complex<double> root(std::int64_t k) const;

  struct Coarse {
    std::complex<double> value;
    std::complex<double> rounding_error;
  };

  std::int64_t n_;
  unsigned fine_bits_;
  std::vector<Coarse> coarse_;
  std::vector<std::complex<double>> fine_minus_one_;
};

/// The factors that part a real line's spectrum from that of its samples taken in pairs:
/// -i exp(-2 pi i k / n), for an even n and k in [0, n / 4].
template <class T>
std::vector<std::complex<T>> untangling_factors(std::int64_t n) {
  const Roots roots(n);
  std::vector<std::complex<T>> factors((n / 4) + 1);
  for (std::int64_t k = 0; k <= n / 4; ++k) {
    const std::complex<T> root = roots.at<T>(k);
    factors[k] = {root.imag(), -root.real()};
  }
  return factors;
}

template <class T>
std::size_t bytes_of(const std::vector<T>& table) {
  return table.size() * sizeof(T);
}

}  // namespace tenon::cpu::fourier
