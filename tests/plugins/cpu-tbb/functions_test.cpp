// The elementwise kernels that each instruction set has for itself.
#include <cmath>
#include <complex>
#include <functional>
#include <limits>
#include <numbers>

#include "support/support.hpp"

namespace tenon::test {
namespace {

using Exact = long double;

/// Small, large, near 1, and near multiples of a right angle, with either sign.
Tensor hard_arguments(DType dtype) {
  Generator generator = rng(7);
  const auto normals = [&] { return randn(generator, {601}); };
  return astype(
      concatenate({normals() * 0.4, normals() * 3, normals() * 60, normals() * exp(normals() * 25),
                   1 + (normals() * exp(normals() * 4 - 9)),
                   round(normals() * 3000) * (std::numbers::pi / 2)}),
      dtype);
}

/// Infinite where a result that is not finite differs.
template <class T>
double ulps_between(T got, Exact expected) {
  const T nearest = static_cast<T>(expected);
  if (!std::isfinite(nearest) || !std::isfinite(got)) {
    const bool agree = got == nearest || (std::isnan(got) && std::isnan(nearest));
    return agree ? 0 : std::numeric_limits<double>::infinity();
  }
  const T size = std::abs(nearest);
  return static_cast<double>(std::abs(got - expected) / (std::nextafter(size, T{INFINITY}) - size));
}

/// Checks that `work` gives the reference's bits on each instruction set.
void check_like_reference(const std::function<Tensor()>& work) {
  const auto on = [&](const Runtime& runtime) {
    const Use scope = use(runtime);
    return work();
  };
  const Tensor expected = on(strict("reference"));
  for (const std::string& isa : cpu_isas()) {
    CAPTURE(isa);
    CHECK(identical(on(strict("cpu-tbb", {{"isa", isa}})), expected));
  }
}

TEMPLATE_TEST_CASE("the plugin's own real functions are within 1 ULP", "[functions]", float,
                   double) {
  using Formula = Exact (*)(Exact, Exact);
#define UNARY(op, name) {TENON_OP_##op, [](Exact x, Exact /*y*/) { return std::name(x); }}
  const std::vector<std::pair<tenon_op, Formula>> functions{
      UNARY(EXP, exp),
      UNARY(CBRT, cbrt),
      UNARY(EXP2, exp2),
      UNARY(EXPM1, expm1),
      UNARY(LOG, log),
      UNARY(LOG1P, log1p),
      UNARY(LOG2, log2),
      UNARY(LOG10, log10),
      UNARY(SIN, sin),
      UNARY(COS, cos),
      UNARY(TAN, tan),
      UNARY(ASIN, asin),
      UNARY(ACOS, acos),
      UNARY(ATAN, atan),
      UNARY(SINH, sinh),
      UNARY(COSH, cosh),
      UNARY(TANH, tanh),
      UNARY(ASINH, asinh),
      UNARY(ACOSH, acosh),
      UNARY(ATANH, atanh),
      UNARY(ERF, erf),
      {TENON_OP_ATAN2, [](Exact x, Exact y) { return std::atan2(x, y); }},
      {TENON_OP_POW, [](Exact x, Exact y) { return std::pow(x, y); }}};
#undef UNARY
  for (const std::string& isa : cpu_isas()) {
    if (isa == "scalar" || isa == "sse4") {
      continue;  // These have no fused multiply-add, and use a library's functions.
    }
    const Use scope = use(strict("cpu-tbb", {{"isa", isa}}));
    const Tensor x = hard_arguments(dtype_of<TestType>);
    const Tensor y = where(arange(x.numel()) % 3 == 0, round(roll(x, {-601})), roll(x, {-601}));
    const auto xs = x.to_vec<TestType>();
    const auto ys = y.to_vec<TestType>();
    for (const auto& [op, formula] : functions) {
      const std::array<Operand, 2> operands{x, y};
      const std::size_t arity = op == TENON_OP_ATAN2 || op == TENON_OP_POW ? 2 : 1;
      const auto got =
          elementwise(op, std::span(operands).first(arity)).template to_vec<TestType>();
      double worst = 0;
      for (std::size_t i = 0; i < got.size(); ++i) {
        worst = std::max(worst, ulps_between(got[i], formula(xs[i], ys[i])));
      }
      CAPTURE(isa, op);
      CHECK(worst <= (op == TENON_OP_ERF && sizeof(TestType) == 4 ? 1.5 : 1));
    }
  }
}

TEST_CASE("a power is the same for a scalar operand and for an array", "[functions]") {
  const DType dtype = GENERATE(float32, float64, complex64, complex128);
  for (const std::string& isa : cpu_isas()) {
    const Use scope = use(strict("cpu-tbb", {{"isa", isa}}));
    const Tensor x = linspace(0.3, 9, 101).astype(dtype) *
                     (is_complex(dtype) ? Scalar(std::complex(-0.6, 0.8)) : Scalar(1));
    const Tensor is_third = arange(101) % 3 == 0;
    const Index thirds = slice({}, {}, 3);
    for (const double value : {0.5, -1.0, 3.0, -6.0, 1.7}) {
      CAPTURE(dtype, isa, value);
      const Tensor mixed = where(is_third, value, 2.3).astype(dtype);
      CHECK(identical(pow(x, mixed)[thirds], pow(x, value)[thirds]));
      CHECK(identical(pow(abs(mixed), x)[thirds], pow(std::abs(value), x)[thirds]));
    }
  }
}

TEST_CASE("a power that a float holds is exact", "[functions]") {
  for (const std::string& isa : cpu_isas()) {
    CAPTURE(isa);
    const Use scope = use(strict("cpu-tbb", {{"isa", isa}}));
    CHECK(identical(pow(10.0, arange(0.0, 19.0)), pow(10, arange(19)).astype(float64)));
    const Tensor whole = arange(-200, 200);
    CHECK(identical(pow(whole.astype(float32), 3), (whole * whole * whole).astype(float32)));
    for (const DType dtype : {float32, float64}) {
      CHECK(identical(cbrt((whole * whole * whole).astype(dtype)), whole.astype(dtype)));
      CHECK(identical(exp2(arange(63).astype(dtype)), (1 << arange(63)).astype(dtype)));
    }
  }
}

TEST_CASE("a complex logarithm keeps its real part near the unit circle", "[functions]") {
  for (const std::string& isa : cpu_isas()) {
    CAPTURE(isa);
    const Use scope = use(strict("cpu-tbb", {{"isa", isa}}));
    const std::complex z(0.6, 0.8 + 1e-9);
    const auto expected = static_cast<double>(std::log(std::complex<Exact>(z)).real());
    CHECK_THAT(real(log(full({19}, z)))[18].item<double>(), Catch::WithinULP(expected, 4));
  }
}

TEST_CASE("integers are divided and shifted by a scalar as by an array", "[functions]") {
  const DType dtype = GENERATE(int8, uint8, int16, uint16, int32, int64);
  CAPTURE(dtype);
  check_like_reference([&] {
    // Small and huge values, with the multiples of each divisor and their neighbours.
    const Tensor small = arange(-130, 130);
    const Tensor ends =
        full({260}, std::uint64_t{1} << ((8 * itemsize(dtype)) - 1), uint64).astype(int64);
    const Tensor x =
        concatenate({small, small + ends, small + (std::int64_t{49} << 43)}).astype(dtype);
    std::vector<Tensor> results;
    for (const int y : {1, 3, 7, 49, 127, 0, -1, -5}) {
      const Tensor scalar = full({}, y, int64).astype(dtype);
      for (const Tensor& result : {floor_divide(x, scalar), x % scalar, x << scalar, x >> scalar}) {
        results.push_back(result);
      }
    }
    results.push_back(pow(x, x & 63));
    return stack(results);
  });
}

TEST_CASE("floats saturate on their way to an integer", "[functions]") {
  const DType from = GENERATE(float16, float32, float64);
  const DType to = GENERATE(int8, uint8, int16, uint16, int32, uint32, int64, uint64);
  CAPTURE(from, to);
  check_like_reference([&] {
    const Tensor edges = pow(2.0, arange(0.0, 66.0));
    const Tensor sizes = concatenate({edges, edges - 0.5, edges - 1, array({INFINITY, NAN, 0.F})});
    return concatenate({sizes, -sizes}).astype(from).astype(to);
  });
}

}  // namespace
}  // namespace tenon::test
