#include "fft/stages.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>

#include "fft/roots.hpp"

namespace tenon::cpu::fourier {
namespace {

/// Greatest first, since the first stage has no twiddles. Empty if a factor is beyond `max_radix`.
std::vector<int> radices_of(std::int64_t n) {
  if (n <= 2) {
    return {static_cast<int>(n)};
  }
  std::vector<int> radices;
  int twos = std::countr_zero(static_cast<std::uint64_t>(n));
  n >>= twos;
  const bool leads = twos >= 4 && twos % 3 == 1;
  twos -= leads ? 4 : 0;
  while (twos > 0) {
    const int taken = std::min(twos, 3);
    radices.push_back(1 << taken);
    twos -= taken;
  }
  for (int radix = 3; radix <= max_radix; radix += 2) {
    for (; n % radix == 0; n /= radix) {
      radices.push_back(radix);
    }
  }
  std::ranges::sort(radices, std::greater{});
  if (leads) {
    radices.insert(radices.begin(), leading_radix);
  }
  return n == 1 ? radices : std::vector<int>{};
}

/// Roughly, in cycles.
double cost_of(std::int64_t n) {
  double each = 0;
  for (const int radix : radices_of(n)) {
    each += radix <= 8 || radix == leading_radix ? 1.3 * std::log2(radix) : 3 + (0.5 * radix);
  }
  return each * static_cast<double>(n);
}

template <class T>
Stage<T> make_stage(int radix, std::int64_t span, const Roots& roots, std::int64_t n) {
  Stage<T> stage{radix, span, {}, {}};
  for (int q = 0; q < radix; ++q) {
    stage.roots.push_back(roots.at<T>(q * (n / radix)));
  }
  const std::int64_t step = n / (span * radix);
  stage.twiddles.reserve(span * (radix - 1));
  for (std::int64_t k = 0; k < span; ++k) {
    for (int q = 1; q < radix; ++q) {
      stage.twiddles.push_back(roots.at<T>(k * q * step));
    }
  }
  return stage;
}

}  // namespace

template <class T>
Stages<T>::Stages(std::int64_t n) : length(n), starts{0} {
  const Roots roots(n);
  std::int64_t span = 1;
  for (const int radix : radices_of(n)) {
    stages.push_back(make_stage<T>(radix, span, roots, n));
    if (span > 1) {
      // Operand q of this stage is the transform of every radix-th element, from q on.
      const std::size_t count = starts.size();
      starts.resize(count * radix);
      for (std::size_t i = starts.size(); i-- > 0;) {
        starts[i] = (starts[i % count] * radix) + static_cast<std::int64_t>(i / count);
      }
    }
    span *= radix;
  }
}

template <class T>
std::size_t Stages<T>::bytes() const {
  std::size_t total = bytes_of(starts);
  for (const Stage<T>& stage : stages) {
    total += bytes_of(stage.roots) + bytes_of(stage.twiddles);
  }
  return total;
}

template struct Stages<float>;
template struct Stages<double>;

bool prefers_stages(std::int64_t n, std::int64_t bins) {
  if (radices_of(n).empty()) {
    return false;
  }
  const std::int64_t padded = smooth_length(n + bins - 1);
  const double share = static_cast<double>(bins) / static_cast<double>(n);
  return share * cost_of(n) <= (2 * cost_of(padded)) + (5 * static_cast<double>(padded));
}

bool has_small_factors(std::int64_t n) {
  for (const int prime : {2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31}) {
    while (n % prime == 0) {
      n /= prime;
    }
  }
  return n == 1;
}

std::int64_t smooth_length(std::int64_t n) {
  constexpr std::int64_t most_lanes = 16;
  auto best = static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(n)));
  for (std::int64_t fives = 1; fives < best; fives *= 5) {
    for (std::int64_t odd = fives; odd < best; odd *= 3) {
      std::int64_t candidate = odd * most_lanes;
      while (candidate < n) {
        candidate *= 2;
      }
      best = std::min(best, candidate);
    }
  }
  return best;
}

}  // namespace tenon::cpu::fourier
