// Decompositions in vector lanes, in blocks and by LAPACK, on matrices whose answers are known.
#include <cmath>
#include <limits>

#include "support/support.hpp"

namespace tenon::test {
namespace {

using std::int64_t;

/// Stacks that fill some lanes, lone matrices on both sides of the threshold, and several blocks.
const std::vector<std::pair<int64_t, int64_t>> counts_and_orders{
    {1, 1}, {19, 2}, {301, 8}, {5, 32}, {1, 16}, {1, 17}, {3, 33}, {2, 129}, {1, 270}};

double tolerance(DType dtype) { return part_dtype(dtype) == float32 ? 1e-4 : 1e-12; }

Tensor noise(const Shape& shape, DType dtype) {
  Generator generator = rng(shape.back());
  return randn(generator, shape, dtype);
}

Tensor identity(int64_t n, DType dtype) { return eye(n, n, 0, dtype); }

/// Well conditioned, with ones on the diagonal.
Tensor unit_lower(int64_t count, int64_t n, DType dtype) {
  const Tensor below = arange(n).reshape({n, 1}) > arange(n);
  return (noise({count, n, n}, dtype) * below / n) + identity(n, dtype);
}

Tensor times_adjoint(const Tensor& l) { return matmul(l, conj(swapaxes(l, -1, -2))); }

/// The rows are in reverse order, so that elimination must swap them. The determinant is 1 or -1.
Tensor needs_pivots(int64_t count, int64_t n, DType dtype) {
  return flip(times_adjoint(unit_lower(count, n, dtype)), -2);
}

TEST_CASE("decompositions recover known answers, on each instruction set") {
  const DType dtype = GENERATE(float32, float64, complex64, complex128);
  for (const std::string& isa : cpu_isas()) {
    const auto scope = use(strict("cpu-tbb", {{"isa", isa}}));
    for (const auto& [count, n] : counts_and_orders) {
      INFO(count << " of order " << n << ", " << dtype << " on " << isa);
      const Tensor l = unit_lower(count, n, dtype) * 3;
      CHECK(max_difference(cholesky(times_adjoint(l)), l) < tolerance(dtype));

      const Tensor a = needs_pivots(count, n, dtype);
      const Tensor x = noise({count, n, 3}, dtype);
      CHECK(max_difference(solve(a, matmul(a, x)), x) < tolerance(dtype));
      CHECK(max_difference(matmul(a, inv(a)), broadcast_to(identity(n, dtype), a.shape())) <
            tolerance(dtype));
      CHECK(max_difference(det(a), full({count}, n / 2 % 2 == 0 ? 1 : -1)) < tolerance(dtype));
    }
  }
}

TEST_CASE("solve is right in its widest blocks, and for many right-hand sides") {
  const auto scope = use(strict("cpu-tbb"));
  const auto [n, k] = GENERATE(table<int64_t, int64_t>({{1540, 2}, {520, 130}, {3, 40'000}}));
  const Tensor a = flip((noise({n, n}, float64) / n) + (identity(n, float64) * 3), 0);
  const Tensor x = noise({n, k}, float64);
  CHECK(max_difference(solve(a, matmul(a, x)), x) < tolerance(float64));
}

TEST_CASE("decompositions have the same bits for any number of threads") {
  const DType dtype = GENERATE(float32, complex128);
  const auto [count, n] = GENERATE(table<int64_t, int64_t>({{1001, 5}, {1, 400}}));
  std::vector<std::vector<Tensor>> results;
  for (const char* threads : {"1", "2"}) {
    const auto scope = use(strict("cpu-tbb", {{"threads", threads}}));
    const Tensor a = times_adjoint(unit_lower(count, n, dtype));
    results.push_back({cholesky(a), inv(a), det(a)});
  }
  for (std::size_t index = 0; index < results[0].size(); ++index) {
    CHECK(identical(results[0][index], results[1][index]));
  }
}

Tensor adjoint_matrix(const Tensor& a) { return conj(swapaxes(a, -1, -2)); }

TEST_CASE("LAPACK's factors multiply back when its products run on each instruction set") {
  const DType dtype = GENERATE(float32, float64, complex64, complex128);
  constexpr int64_t n = 141;
  for (const std::string& isa : cpu_isas()) {
    INFO(dtype << " on " << isa);
    const auto scope = use(strict("cpu-tbb", {{"isa", isa}}));
    const Tensor hermitian = times_adjoint(unit_lower(1, n, dtype))[0];
    const auto [w, v] = eigh(hermitian);
    CHECK(max_difference(matmul(v * w, adjoint_matrix(v)), hermitian) < tolerance(dtype));
    for (const Shape& shape : {Shape{n + 9, n}, Shape{300, 21}, Shape{50, 200}}) {
      const Tensor a = noise(shape, dtype) / 10;
      const auto [q, r] = qr(a);
      CHECK(max_difference(matmul(q, r), a) < tolerance(dtype));
      CHECK(max_difference(matmul(adjoint_matrix(q), q), identity(q.size(1), dtype)) <
            tolerance(dtype));
      const auto [u, s, vh] = svd(a, false);
      CHECK(max_difference(matmul(u * s, vh), a) < tolerance(dtype));
    }
  }
}

TEST_CASE("LAPACK's factors are right on threads, and have the bits of one thread's") {
  const auto [dtype, n] = GENERATE(table<DType, int64_t>({{float64, 330}, {complex128, 203}}));
  std::vector<std::vector<Tensor>> results;
  for (const char* threads : {"1", "2"}) {
    const auto scope = use(strict("cpu-tbb", {{"threads", threads}}));
    const Tensor a = times_adjoint(unit_lower(1, n, dtype))[0];
    const auto [w, v] = eigh(a);
    CHECK(max_difference(matmul(a, v), v * w) < tolerance(dtype));
    const Tensor s = svdvals(a);
    CHECK(max_difference(s, flip(w)) < tolerance(dtype));
    const auto [values, vectors] = eig(a);
    CHECK(max_difference(matmul(a, vectors), vectors * values) < tolerance(dtype));
    results.push_back({v, s, vectors, qr(a).q});
  }
  for (std::size_t index = 0; index < results[0].size(); ++index) {
    CHECK(identical(results[0][index], results[1][index]));
  }
}

TEST_CASE("cholesky ignores the upper triangle, and refuses a negative, zero or NaN pivot") {
  const auto scope = use(strict("cpu-tbb"));
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  const int64_t n = GENERATE(4, 40, 140);
  const Tensor identities = broadcast_to(identity(n, float64), {6, n, n});
  const Tensor a = identities.copy();
  a.set({4, 0, n - 1}, nan);
  CHECK(max_difference(cholesky(a), identities) == 0);
  for (const double pivot : {-1.0, 0.0, nan}) {
    a.set({4, n - 2, n - 2}, pivot);
    CHECK_ERROR(cholesky(a), LinAlgError, "positive definite");
  }
}

TEST_CASE("a singular matrix has no inverse and a determinant of zero, and spoils no neighbour") {
  const auto scope = use(strict("cpu-tbb"));
  const int64_t n = GENERATE(4, 140);
  const Tensor a = broadcast_to(identity(n, float64), {3, n, n}).copy();
  a.set({1, n - 2, n - 2}, 0);
  CHECK(det(a).to_vec<double>() == std::vector<double>{1, 0, 1});
  CHECK_ERROR(inv(a), LinAlgError, "singular");
}

TEST_CASE("a determinant overflows only if its value does") {
  const auto scope = use(strict("cpu-tbb"));
  const int64_t n = GENERATE(4, 40);
  const Tensor scales = where(arange(n) < n / 2, 0x1p700, 0x1p-700);
  CHECK(det(identity(n, float64) * scales).item<double>() == 1);
  CHECK(std::isinf(det(identity(n, float64) * 0x1p700).item<double>()));
}

}  // namespace
}  // namespace tenon::test
