#include <cmath>
#include <complex>
#include <functional>
#include <limits>

#include "support/support.hpp"

namespace tenon::test {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

Runtime unfused(const std::string& isa) {
  Config config = strict("cpu-tbb", {{"isa", isa}, {"threads", "1"}}).config();
  config.fusion = false;
  return Runtime(config);
}

Tensor run_in(const Runtime& runtime, const std::function<Tensor()>& work) {
  const Use scope = use(runtime);
  return work();
}

/// Numbers that every dtype holds exactly, in no simple order.
Tensor pattern(const Shape& shape, DType dtype) {
  const Tensor zero = zeros(shape, int64);
  return astype(reshape(arange(zero.numel()), shape) * 37 % 101, dtype);
}

/// Normal numbers, with every seventh replaced by a special value.
Tensor awkward(std::int64_t count, std::uint64_t seed) {
  Generator generator = rng(seed);
  const Tensor specials =
      from_vec<double>({0.0, -0.0, infinity, -infinity, std::nan(""), 1e300, 5e-324});
  return where(arange(count) % 7 == 0, take(specials, randint(generator, 0, 7, {count})),
               randn(generator, {count}));
}

TEST_CASE("map reads and writes every kind of layout") {
  const DType dtype = GENERATE(int8, float16, float32, float64, complex128);
  const auto at = [dtype](const Shape& shape) { return pattern(shape, dtype); };
  const auto written_to = [](const Tensor& target, const Tensor& value) {
    add(value, value, target);
    return target;
  };
  const auto rows_of = [](const Tensor& x) {
    std::vector<Tensor> rows;
    rows.reserve(x.shape()[0]);
    for (std::int64_t row = 0; row < x.shape()[0]; ++row) {
      rows.push_back(x[row]);
    }
    return rows;
  };
  const std::vector<std::function<Tensor()>> layouts{
      [&] { return at({5}) + at({5}); },
      [&] { return at({37}) + 1; },
      [&] { return at({70'001}) + flip(at({70'001})); },
      [&] { return at({1000, 3}) + at({3}) + at({1000, 1}); },
      [&] { return at({9, 301}) + at({301}) + at({9, 1}); },
      [&] { return at({700, 2, 3}) + at({700, 1, 3}); },
      [&] { return at({131, 150}) + transpose(at({150, 131})) + at({150}); },
      [&] { return copy(transpose(at({67, 5, 70}))); },
      [&] { return written_to(at({6000})[slice({}, {}, 2)], at({3000})); },
      [&] { return written_to(transpose(at({90, 70})), at({70, 90})); },
      [&] { return at({37, 2051}) + transpose(at({2051, 37})); },
      [&] { return at({2 * 301})[slice(1, {}, 2)] + at({3 * 301})[slice({}, {}, -3)]; },
      [&] { return written_to(at({7, 9})[{slice(), slice(2, 6)}], transpose(at({4, 7}))); },
      [&] { return copy(broadcast_to(at({9, 1}), {9, 131})); },
      [&] { return concatenate(std::vector(150, at({3, 301})), 1); },
      [&] { return stack({at({140'001}), flip(at({140'001}))}, 1); },
      [&] { return where(pattern({301}, int8) < 40, at({301}), flip(at({301}))); },
      [&] { return where(pattern({9, 1}, int8) < 40, 3, at({9, 301})); },
      [&] { return stack(rows_of(at({37, 2051})), -1); },
      [&] { return stack(rows_of(at({300, 3, 7})), -1); },
      [&] { return concatenate(rows_of(at({17, 5, 1})), 1); },
  };
  std::vector<Runtime> runtimes;
  for (const std::string& isa : cpu_isas()) {
    runtimes.push_back(strict("cpu-tbb", {{"isa", isa}, {"threads", "2"}}));
  }
  const Runtime reference = strict("reference");
  for (std::size_t layout = 0; layout < layouts.size(); ++layout) {
    const Tensor expected = run_in(reference, layouts[layout]);
    for (std::size_t isa = 0; isa < runtimes.size(); ++isa) {
      CAPTURE(dtype, layout, isa);
      CHECK(identical(run_in(runtimes[isa], layouts[layout]), expected));
    }
  }
}

TEST_CASE("a tail that overlaps the body is computed once when written in place") {
  const Use scope = use(strict("cpu-tbb"));
  Tensor x = arange(0.0, 21.0);
  x += 1;
  CHECK(identical(x, arange(1.0, 22.0)));
}

TEST_CASE("a fused program gives the bits of its instructions one by one") {
  const DType dtype = GENERATE(float16, float32, float64);
  const auto chain = [dtype] {
    const Tensor x = astype(awkward(33'003, 1), dtype);
    const Tensor y = astype(awkward(33'003, 2), dtype);
    x.synchronize();
    y.synchronize();
    const Tensor z = (sin(x) * y + 2) * std::complex(0.5, -1.0) + exp(-x * x);
    const Tensor result = where(x < y, z * z / (z + 1), abs(z) + pow(y, 2));
    // Fusion may change which of two NaNs survives.
    const Tensor parts = reinterpret(result, real(result).dtype());
    return where(isnan(parts), std::nan(""), parts);
  };
  for (const std::string& isa : cpu_isas()) {
    CAPTURE(dtype, isa);
    const Runtime fused = strict("cpu-tbb", {{"isa", isa}, {"threads", "2"}});
    CHECK(identical(run_in(fused, chain), run_in(unfused(isa), chain)));
    CHECK(fused.stats().backends.at("cpu-tbb").fused_ops > 10);
  }
}

TEST_CASE("arithmetic that is kept in registers gives the bits of its instructions") {
  const DType part = GENERATE(float32, float64);
  const auto chain = [part] {
    Generator generator = rng(3);
    const Tensor x = randn(generator, {17'001}, part);
    const Tensor y = randn(generator, {17'001}, part);
    const Tensor one = randn(generator, {}, part);
    const Tensor z =
        make_complex(randn(generator, {17'001}, part), randn(generator, {17'001}, part));
    z.synchronize();
    const Tensor t = 3 / (1 - (x * y) / 7) - (x + y) * (y - x);
    const Tensor wide = astype(-t * t, z.dtype());
    const Tensor u = conj(x - (wide * z + t) * one) * std::complex(0.5, -2.0) - y;
    return sqrt(-(u * u) + (z - t)) * wide;
  };
  for (const std::string& isa : cpu_isas()) {
    CAPTURE(part, isa);
    const Runtime fused = strict("cpu-tbb", {{"isa", isa}, {"threads", "2"}});
    CHECK(identical(run_in(fused, chain), run_in(unfused(isa), chain)));
    CHECK(fused.stats().backends.at("cpu-tbb").fused_ops > 20);
  }
}

TEST_CASE("a result that is too large for the caches is written whole, aligned or not") {
  constexpr std::int64_t count = 2'000'003;
  for (const std::string& isa : cpu_isas()) {
    CAPTURE(isa);
    const Use scope = use(strict("cpu-tbb", {{"isa", isa}, {"threads", "2"}}));
    const Tensor x = copy(arange(0.0, 1.0 * count));
    CHECK(all(copy(x * 2 + x) == arange(count) * 3).item<bool>());
    const Tensor shifted = zeros({count + 1});
    add(x, x, shifted[slice(1, {})]);
    CHECK(sum(shifted).item<double>() == count * (count - 1));
  }
}

TEST_CASE("an element's result does not depend on its neighbours") {
  for (const std::string& isa : cpu_isas()) {
    CAPTURE(isa);
    const Use scope = use(strict("cpu-tbb", {{"isa", isa}}));
    const Tensor x = linspace(0.1, 14, 500);
    const Index even = slice({}, {}, 2);
    const auto among = [&](const Tensor& values, double neighbour) {
      Tensor mixed = full({1000}, neighbour);
      mixed[even].assign(values);
      return mixed;
    };
    CHECK(identical(sin(among(x, 1e200))[even], sin(x)));
    CHECK(identical(tan(among(x, 1e9))[even], tan(x)));
    CHECK(identical(sinh(among(x, 710))[even], sinh(x)));
    for (const double exponent : {2.0, 0.5}) {
      CHECK(identical(pow(among(x, 3), among(full({500}, exponent), 1.7))[even], pow(x, exponent)));
    }
  }
}

TEST_CASE("of two NaNs, every element keeps the same one") {
  const DType dtype = GENERATE(float32, float64, complex128);
  for (const std::string& isa : cpu_isas()) {
    CAPTURE(dtype, isa);
    const Use scope = use(strict("cpu-tbb", {{"isa", isa}}));
    const Tensor x = full({37}, std::nan(""), dtype);
    const Tensor y = -x;
    for (const Tensor& result : {x + y, x * y}) {
      CHECK(identical(result, broadcast_to(result[0], {37})));
    }
  }
}

TEST_CASE("vector functions stay right up to where they overflow") {
  for (const std::string& isa : cpu_isas()) {
    CAPTURE(isa);
    const Use scope = use(strict("cpu-tbb", {{"isa", isa}}));
    const auto of = [](double value) { return full({19}, value); };
    const auto check = [](const Tensor& result, double expected) {
      CHECK_THAT(result[18].item<double>(), Catch::WithinULP(expected, 2));
    };
    check(exp(of(709.782712)), std::exp(709.782712));
    check(expm1(of(709.782712)), std::expm1(709.782712));
    check(sinh(of(-710.4)), std::sinh(-710.4));
    check(cosh(of(710.4)), std::cosh(710.4));
    check(asinh(of(-1e300)), std::asinh(-1e300));
    check(acosh(of(1e300)), std::acosh(1e300));
    check(log1p(of(1.7e308)), std::log(1.7e308));
    check(pow(of(-infinity), 0.5), infinity);
    check(hypot(of(3e-200), 4e-200), 5e-200);
    check(abs(of(1e300) * std::complex(3.0, 4.0)), 5e300);
    check(real(of(1e308) / std::complex(1e308, 1e308)), 0.5);
    check(of(1e300) % 7, std::fmod(1e300, 7));
    // 1 / 0.1 rounds up to 10, though 0.1 goes into 1 only nine times.
    check(floor_divide(of(1), 0.1), 9);
    check(of(1) % 0.1, std::fmod(1, 0.1));
  }
}

}  // namespace
}  // namespace tenon::test
