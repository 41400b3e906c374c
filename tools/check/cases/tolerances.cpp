#include "cases/tolerances.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <string>
#include <tenon/op_table.hpp>

namespace tenon::check {
namespace {

struct Row {
  std::string_view names;
  Tolerance real;
  Tolerance complex;
};

constexpr Tolerance exact{};

/// For results whose zeros get their sign from the order of the work.
constexpr Tolerance unsigned_zeros(double ulps) { return {ulps, false}; }

// Each figure covers both sides. The reference computes in double precision, so it is within half
// an ULP for narrower dtypes, and otherwise as good as the C library.
// clang-format off
constexpr Row rows[] = {
    // IEEE 754 allows one answer, or nothing is rounded.
    {"add subtract negative remainder copysign nextafter conj real_part imag_part make_complex "
     "floor ceil trunc round isnan isinf isfinite signbit equal not_equal less less_equal "
     "bitwise_and bitwise_or bitwise_xor bitwise_invert bitwise_left_shift bitwise_right_shift "
     "argmin argmax any all astype where copy assign stack concatenate full eye linspace arange "
     "chain take take_along_axis put sort argsort partition argpartition searchsorted mask nonzero "
     "repeat interp rand randint", exact, exact},
    // One answer too, but any of the operands that are equal, or that are NaN, may be returned.
    {"maximum minimum max min", unsigned_zeros(0), {.signed_zeros = false, .one_complex_nan = true}},
    // One answer for reals. A complex product is within sqrt(5) / 2 epsilons of its magnitude, and
    // an epsilon is up to 2 ULP. The others take up to twice as many roundings.
    {"multiply", exact, {3}},
    {"divide abs sign sqrt", exact, {5}},
    // Exact while the quotient's neighbours are whole numbers; beyond, two roundings.
    {"floor_divide", {2}, exact},
    // 1 ULP each for a good vector library and the C library. Complex forms combine several calls.
    {"exp exp2 expm1 cbrt log log1p log2 sin cos tan asin acos atan atan2 hypot", {2}, {8}},
    // The same, but glibc documents 2 ULP for these.
    {"log10 sinh cosh tanh asinh acosh atanh", {3}, {8}},
    // 1 ULP for the C library, and 1.5 for a kernel that is short enough for a neural network.
    {"erf", {3}, exact},
    // glibc documents 5 and 4 ULP. Below 0, lgamma is measured at the scale of the terms of the
    // reflection formula, which cancel at its zeros.
    {"erfc lgamma", {8}, exact},
    // max(x, y) + log1p(exp(-gap)), at the scale of its two terms, of which the second magnifies
    // the rounding of the gap by the gap.
    {"logaddexp", {4}, exact},
    // A complex power is exp(y log x), and is measured at the scale of its condition number.
    {"pow", {2}, unsigned_zeros(8)},

    // At the scale of the sum of the terms' magnitudes. A pairwise sum stays below this at any
    // length; a running sum of 100,000 positive terms does not.
    {"sum", {8}, {8}},
    {"mean", unsigned_zeros(8), unsigned_zeros(8)},
    {"var", {16}, {16}},
    {"matmul einsum conv conv_transpose conv_transpose_filters", unsigned_zeros(8), unsigned_zeros(8)},
    // Times the root of the number of terms, as independent roundings add up.
    {"cumsum", unsigned_zeros(2), unsigned_zeros(2)},
    {"prod cumprod det", unsigned_zeros(4), unsigned_zeros(6)},
    // At the scale of the largest element. The matrices have condition numbers below 10, and an
    // FFT's error grows only as the root of log n, three times over in Bluestein's method.
    {"cholesky solve inv fft ifft rfft irfft", unsigned_zeros(16), unsigned_zeros(16)},
    // At the scale of the matrix's norm, and times the root of its longer side. LAPACK's own tests
    // allow 30 times the side itself.
    {"lu qr eigh eig svd", unsigned_zeros(32), unsigned_zeros(32)},
    // k / (n * spacing), in any order: up to three roundings on each side.
    {"fftfreq", {4}, exact},
    // At scale 4, about the largest radius: the rounding of an angle up to 2 pi is worth 4 ULP.
    {"randn", unsigned_zeros(8), unsigned_zeros(8)},
};
// clang-format on

/// For an elementwise op that has no row: as for the less exact of the C library's functions.
constexpr Row other_ops{{}, {3}, {8}};

}  // namespace

Tolerance tolerance_of(std::string_view name, DType dtype, std::int64_t terms) {
  const auto spaced = [](std::string_view text) { return ' ' + std::string(text) + ' '; };
  for (const Row& row : rows) {
    if (spaced(row.names).find(spaced(name)) != std::string::npos) {
      Tolerance tolerance = is_complex(dtype) ? row.complex : row.real;
      tolerance.ulps *= std::sqrt(static_cast<double>(terms));
      return tolerance;
    }
  }
  if (std::ranges::count(elementwise_ops, name, &OpInfo::name) != 0) {
    return is_complex(dtype) ? other_ops.complex : other_ops.real;
  }
  throw std::out_of_range("no tolerance is stated for " + std::string(name));
}

std::string tolerance_table() {
  const auto cell = [](Tolerance tolerance) {
    const std::string ulps = std::to_string(static_cast<int>(tolerance.ulps));
    return (tolerance.ulps == 0 ? "exact" : ulps) + (tolerance.signed_zeros ? "" : ", ±0") +
           (tolerance.one_complex_nan ? ", any NaN" : "");
  };
  std::string text = "| ops | real | complex |\n|---|---|---|\n";
  for (const Row& row : rows) {
    text.append("| ").append(row.names);
    text += " | " + cell(row.real) + " | " + cell(row.complex) + " |\n";
  }
  return text;
}

}  // namespace tenon::check
