// expm, by scaling and squaring: Higham (2005), with the sharper bound on the powers of a matrix
// from Al-Mohy and Higham (2009).
#include <algorithm>
#include <array>
#include <limits>
#include <tenon/linalg.hpp>
#include <tenon/matrices.hpp>
#include <tenon/reductions.hpp>

#include "ops/decompose/batch.hpp"
#include "ops/matrices/parts.hpp"
#include "routing/request.hpp"

namespace tenon {
namespace core {
namespace {

/// The growth up to which the Padé approximants of degree 3, 5, 7 and 9 are exact to rounding.
std::span<const double> pade_reaches(DType dtype) {
  static constexpr std::array in_float32{0.4258, 1.880, 3.925};
  static constexpr std::array in_float64{0.01495, 0.2539, 0.9504, 2.097};
  return part_dtype(dtype) == float32 ? std::span<const double>(in_float32) : in_float64;
}

/// For each matrix, as (..., 1, 1), a bound on the factor by which its high powers grow. It can be
/// far below the norm, and needless squarings would lose digits. 0 for one that is not finite.
Tensor growth_of_powers(const Tensor& a) {
  const Tensor magnitudes = abs(a);
  const double least = magnitudes.dtype() == float32 ? std::numeric_limits<float>::min()
                                                     : std::numeric_limits<double>::min();
  const Tensor norm = max(sum(magnitudes, -2, true), -1, true) + least;
  const Tensor scaled = magnitudes / norm;
  Tensor column_sums = sum(scaled, -2, true);
  int power = 1;
  const auto root_of_norm = [&](int wanted) {
    for (; power < wanted; ++power) {
      column_sums = matmul(column_sums, scaled);
    }
    return pow(max(column_sums, -1, true) + least, 1.0 / wanted);
  };
  const Tensor fourth = root_of_norm(4);
  const Tensor growth = norm * maximum(fourth, root_of_norm(6));
  return where(isfinite(growth), growth, 0);
}

Tensor pade_approximant(const Tensor& a, int degree) {
  const Tensor squared = matmul(a, a);
  Tensor power = eye(a.size(-1), {}, 0, a.dtype());
  double coefficient = 1;
  const auto term = [&](int j) {
    coefficient *= static_cast<double>(degree - j + 1) / (((2 * degree) - j + 1) * j);
    return power * coefficient;
  };
  Tensor even = power;
  Tensor odd = term(1);
  for (int j = 2; j < degree; j += 2) {
    power = j == 2 ? squared : matmul(power, squared);
    even = std::move(even) + term(j);
    odd = std::move(odd) + term(j + 1);
  }
  odd = matmul(a, odd);
  return solve(even - odd, even + odd);
}

Tensor exponential_of(const Tensor& a) {
  const std::span<const double> reaches = pade_reaches(a.dtype());
  const Tensor growth = growth_of_powers(a);
  const auto enough = std::ranges::lower_bound(reaches, max(growth).item<double>());
  if (enough != reaches.end()) {
    return pade_approximant(a, 3 + (2 * static_cast<int>(enough - reaches.begin())));
  }
  // As integers, so that no gradient flows through them.
  const Tensor squarings = astype(maximum(ceil(log2(growth / reaches.back())), 0), int32);
  const Tensor scaled = a * pow(0.5, astype(squarings, growth.dtype()));
  Tensor result = pade_approximant(scaled, 1 + (2 * static_cast<int>(reaches.size())));
  const auto fewest = min(squarings).item<int>();
  const auto most = max(squarings).item<int>();
  for (int done = 0; done < most; ++done) {
    const Tensor squared = matmul(result, result);
    result = done < fewest ? squared : where(squarings > done, squared, result);
  }
  return result;
}

}  // namespace
}  // namespace core

Tensor expm(const Tensor& a) {
  const core::Request request = core::make_request("expm", TENON_SLOT_MATMUL, {&a});
  core::batch_of_square(request.op(), a);
  const core::Composite parts(request);
  const Tensor wide = core::widened(a);
  const bool is_scalar = a.numel() == 0 || a.size(-1) == 1;
  return asarray(is_scalar ? exp(wide) : core::exponential_of(wide), core::result_dtype(a.dtype()));
}

}  // namespace tenon
