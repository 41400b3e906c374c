#include "ops/distributions/few_poisson.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <tenon/creation.hpp>
#include <tenon/views.hpp>
#include <vector>

#include "ops/index/at_hand.hpp"
#include "ops/on_host.hpp"
#include "ops/steps.hpp"
#include "support/small_vector.hpp"

namespace tenon::core {
namespace {

using Places = SmallVector<std::size_t, 32>;

/// A generator's uniforms, drawn ahead so that one call of the kernel serves many `rand`s.
class UniformsAhead {
 public:
  UniformsAhead(const Generator& generator, std::size_t expected) : generator_(generator) {
    draw(expected);
  }

  /// What `rand` gives, which uses whole blocks of two. Valid until the next call.
  std::span<const double> next(std::size_t count) {
    const std::size_t first = std::exchange(used_, used_ + in_blocks(count));
    if (used_ > values_.size()) {
      draw(used_ - values_.size());
    }
    return std::span(values_).subspan(first, count);
  }

  static std::size_t in_blocks(std::size_t count) { return count + (count % 2); }

 private:
  void draw(std::size_t count) {
    const Tensor drawn = rand(generator_, {static_cast<std::int64_t>(in_blocks(count))});
    std::span<const double> seen = at_hand<double>(drawn);
    std::vector<double> copied;
    if (seen.empty()) {
      copied = drawn.to_vec<double>();
      seen = copied;
    }
    values_.insert(values_.end(), seen.begin(), seen.end());
  }

  Generator generator_;
  std::vector<double> values_;
  std::size_t used_ = 0;
};

struct Inversion {
  explicit Inversion(double mean) : rate(mean), inverse(1 / mean), growth(std::exp(mean)) {}

  [[nodiscard]] std::int64_t count(double uniform) const {
    int k = 0;
    for (double rest = (uniform * growth) - 1; rest >= 0 && k < greatest_by_inversion;) {
      rest = (rest * (inverse * ++k)) - 1;
    }
    return k;
  }

  double rate;
  double inverse;
  double growth;
};

double log_probability(double k, double rate) {
  if (k < 16) {
    double factorial = 1;
    for (int factor = 2; factor <= k; ++factor) {
      factorial *= factor;
    }
    return (k * std::log(rate)) - rate - std::log(factorial);
  }
  const double excess = k - rate;
  const double q = 1 / (k * k);
  const double series =
      (1.0 / 12 - (q * (1.0 / 360 - (q * (1.0 / 1260 - (q * (1.0 / 1680 - (q / 1188)))))))) / k;
  return excess - (k * std::log1p(excess / rate)) - (std::log(k * (2 * std::numbers::pi)) / 2) -
         series;
}

/// Negative if it fails.
double attempt(double rate, double u, double v) {
  const double b = 0.931 + (2.53 * std::sqrt(rate));
  const double a = (0.02483 * b) - 0.059;
  const double margin = 0.5 - std::abs(u);
  const double k = std::floor((((2 * a / margin) + b) * u) + rate + 0.43);
  if (k < 0 || (margin >= 0.07 && v <= 0.9277 - (3.6224 / (b - 2)))) {
    return k;
  }
  const double hat = (1.1239 + (1.1328 / (b - 3.4))) / ((a / (margin * margin)) + b);
  return std::log(v * hat) <= log_probability(k, rate) ? k : -1;
}

/// There is one rate for all, or one for each.
void draw_counts(const Generator& generator, std::span<const double> rates,
                 std::span<std::int64_t> counts) {
  const auto rate_at = [&](std::size_t place) {
    return std::abs(rates[rates.size() == 1 ? 0 : place]);
  };
  Places small;
  Places open;
  for (std::size_t place = 0; place < counts.size(); ++place) {
    (rate_at(place) < least_for_rejection ? small : open).push_back(place);
  }
  UniformsAhead uniforms(generator, small.size() + (open.empty() ? 0 : (open.size() * 5 / 2) + 8));
  Inversion inversion(0);
  const std::span<const double> units = uniforms.next(small.size());
  for (std::size_t i = 0; i < small.size(); ++i) {
    if (const double rate = rate_at(small[i]); rate != inversion.rate) {
      inversion = Inversion(rate);
    }
    counts[small[i]] = inversion.count(units[i]);
  }
  for (std::size_t left = open.size(); left != 0;) {
    const std::size_t tried = std::exchange(left, 0);
    const std::size_t half = UniformsAhead::in_blocks(tried);
    const std::span<const double> pairs = uniforms.next(2 * half);
    for (std::size_t i = 0; i < tried; ++i) {
      const double k = attempt(rate_at(open[i]), pairs[i] - 0.5, pairs[half + i]);
      if (k < 0) {
        open[left++] = open[i];
      } else {
        counts[open[i]] = static_cast<std::int64_t>(k);
      }
    }
  }
}

}  // namespace

Generator branch_of(Generator& parent) {
  tenon_stream stream = parent.advance(1);
  const std::uint64_t mark = std::exchange(stream.position, 0) + 1;
  stream.nonce[0] ^= static_cast<std::uint32_t>(mark);
  stream.nonce[1] ^= static_cast<std::uint32_t>(mark >> 32U);
  return Generator(stream);
}

Tensor few_poisson(const Request& request, Generator& generator, const Operand& rate,
                   const Shape& shape) {
  if (!may_work_on_host(request, count(shape), 4096)) {
    return {};
  }
  const double one = rate.tensor() == nullptr ? rate.scalar().as<double>() : 0;
  std::span<const double> rates(&one, 1);
  Tensor each;
  if (rate.tensor() != nullptr) {
    each = asarray(*rate.tensor(), float64);
    if (each.numel() != 1 && (each.shape() != shape || !each.is_contiguous())) {
      each = copy(broadcast_to(each, shape));
    }
    rates = at_hand<double>(computed(each));
  }
  const auto is_valid = [](double mean) { return mean >= 0 && mean <= greatest_rate; };
  if (rates.empty() || !std::ranges::all_of(rates, is_valid)) {
    return {};
  }
  return filled_on_host<std::int64_t>(request, shape, int64, [&](std::span<std::int64_t> counts) {
    draw_counts(branch_of(generator), rates, counts);
  });
}

}  // namespace tenon::core
