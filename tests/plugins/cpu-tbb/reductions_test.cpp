#include <cmath>
#include <functional>

#include "support/support.hpp"

namespace tenon::test {
namespace {

struct Case {
  Shape shape;
  Shape axes;
};

/// By rows and by columns, short and long, in one segment and in several.
std::vector<Case> each_path() {
  return {{{5}, {0}},         {{70'001}, {0}},        {{300, 301}, {0, 1}},
          {{900, 3}, {1}},    {{50, 100}, {1}},       {{2, 40'000}, {1}},
          {{25'000, 3}, {0}}, {{35, 2100}, {0}},      {{500, 3, 3}, {1}},
          {{3, 40, 70}, {1}}, {{700, 3, 4}, {0, 2}},  {{40, 1}, {1}},
          {{3, 9001}, {0}},   {{3000, 3}, {0, 1}},    {{9, 9, 9, 9}, {0, 1, 3}},
          {{21, 1031}, {1}},  {{9, 33, 4, 5}, {1, 3}}};
}

/// The same values, in column-major memory.
Tensor column_major(const Tensor& x) { return transpose(copy(transpose(x))); }

TEST_CASE("each path of a reduction agrees with reference") {
  const DType dtype = GENERATE(int16, float32, float64);
  // Small whole numbers sum exactly in any order, and tie often.
  const auto reduce_in = [dtype](const Runtime& runtime, const Case& path, bool transposed) {
    const Use scope = use(runtime);
    Generator generator = rng(1);
    const Tensor dense = astype(randint(generator, -99, 100, path.shape), dtype);
    const Tensor x = transposed ? column_major(dense) : dense;
    return std::vector{sum(x, path.axes), min(x, path.axes), argmax(x, path.axes)};
  };
  const Runtime reference = strict("reference");
  std::vector<Runtime> runtimes;
  for (const std::string& isa : cpu_isas()) {
    runtimes.push_back(strict("cpu-tbb", {{"isa", isa}, {"threads", "2"}}));
  }
  for (const Case& path : each_path()) {
    const std::vector<Tensor> expected = reduce_in(reference, path, false);
    for (std::size_t run = 0; run < 2 * runtimes.size(); ++run) {
      const std::vector<Tensor> results = reduce_in(runtimes[run / 2], path, run % 2 != 0);
      for (std::size_t result = 0; result < results.size(); ++result) {
        CAPTURE(dtype, path.shape, run, result);
        CHECK(identical(results[result], expected[result]));
      }
    }
  }
}

TEST_CASE("sums and products have the same bits for any threads and layout, fused or not") {
  const DType dtype = GENERATE(float32, float64, complex64, complex128);
  for (const std::string& isa : cpu_isas()) {
    const Runtime one = strict("cpu-tbb", {{"isa", isa}, {"threads", "1"}});
    const Runtime two = strict("cpu-tbb", {{"isa", isa}, {"threads", "2"}});
    for (const Case& path : each_path()) {
      const auto factors_in = [&](const Runtime& runtime) {
        const Use scope = use(runtime);
        Generator generator = rng(2);
        return copy(randn(generator, path.shape, dtype) / 512 + 1);
      };
      const Tensor x = factors_in(one);
      const Tensor squares = x * x;
      squares.synchronize();
      const Tensor y = column_major(factors_in(two));
      y.synchronize();
      CAPTURE(dtype, isa, path.shape);
      CHECK(identical(sum(y, path.axes), sum(x, path.axes)));
      CHECK(identical(prod(y, path.axes), prod(x, path.axes)));
      CHECK(identical(sum(y * y, path.axes), sum(squares, path.axes)));
      CHECK(identical(sum(y * 3 + 1, path.axes), sum(x * 3 + 1, path.axes)));
    }
  }
}

/// Each instruction set gives the bits that `reference` gives.
void check_same(const std::function<std::vector<Tensor>()>& work) {
  const auto run_in = [&](const Runtime& runtime) {
    const Use scope = use(runtime);
    return work();
  };
  const std::vector<Tensor> expected = run_in(strict("reference"));
  for (const std::string& isa : cpu_isas()) {
    const std::vector<Tensor> results = run_in(strict("cpu-tbb", {{"isa", isa}, {"threads", "2"}}));
    for (std::size_t result = 0; result < results.size(); ++result) {
      CAPTURE(isa, result);
      CHECK(identical(results[result], expected[result]));
    }
  }
}

TEST_CASE("rows of any length and dtype have the right extremes, positions and totals") {
  const DType dtype = GENERATE(from_range(all_dtypes));
  CAPTURE(dtype);
  check_same([dtype] {
    Generator generator = rng(3);
    std::vector<Tensor> results;
    for (const std::int64_t length : {2, 7, 16, 33, 64, 100, 333}) {
      const Tensor x = astype(randint(generator, -99, 100, {19, length}), dtype);
      for (const int axis : {0, 1}) {
        results.insert(results.end(), {max(x, axis), min(x, axis), argmax(x, axis), argmin(x, axis),
                                       sum(x, axis)});
      }
    }
    return results;
  });
}

TEST_CASE("counts and extremes that skip NaN are right along each axis") {
  const DType dtype = GENERATE(float32, float64);
  const Shape shape = GENERATE(Shape{70, 203}, Shape{1, 5000}, Shape{2000, 3});
  CAPTURE(dtype, shape);
  check_same([&] {
    Generator generator = rng(4);
    const Tensor numbers = rand(generator, shape, dtype);
    const Tensor x = where(numbers < 0.4, std::nan(""), numbers - 0.7);
    x.synchronize();
    std::vector<Tensor> results;
    for (const Shape& axes : {Shape{0}, Shape{1}, Shape{0, 1}}) {
      results.insert(results.end(), {nanmax(x, axes), nanmin(x, axes), sum(x > 0, axes),
                                     sum(x > 0, axes, false, dtype)});
    }
    return results;
  });
}

TEST_CASE("any and all stop early only once the answer is known") {
  const Use scope = use(strict("cpu-tbb", {{"threads", GENERATE("1", "2")}}));
  constexpr std::int64_t size = 3'000'000;
  const Tensor x = zeros({size}, boolean);
  CHECK_FALSE(any(x).item<bool>());
  CHECK(all(!x).item<bool>());
  for (const std::int64_t first : Shape{size - 1, 1'234'567, 70'000, 3}) {
    x.set({first}, true);
    CHECK(any(x).item<bool>());
    CHECK_FALSE(all(!x).item<bool>());
    CHECK(argmax(x).item<std::int64_t>() == first);
  }
}

TEST_CASE("a float32 sum of a million rows does not drift") {
  const Use scope = use(strict("cpu-tbb"));
  const Tensor tenths = full({1'000'000, 2}, 0.1, float32);
  CHECK_THAT(sum(tenths, 0)[1].item<float>(), Catch::WithinULP(1e5F, 4));
  CHECK_THAT(sum(tenths).item<float>(), Catch::WithinULP(2e5F, 4));
}

TEST_CASE("the first NaN wins across segments, and zeros have one order") {
  for (const std::string& isa : cpu_isas()) {
    CAPTURE(isa);
    const Use scope = use(strict("cpu-tbb", {{"isa", isa}, {"threads", "2"}}));
    const Tensor x = full({6000, 20}, -0.0);
    x.set({4321, 7}, 0.0);
    CHECK_FALSE(std::signbit(max(x).item<double>()));
    CHECK(std::signbit(min(x).item<double>()));
    CHECK_FALSE(std::signbit(sum(x, 0)[0].item<double>()));

    x.set({slice(3000, {}), slice(3, {}, 15)}, std::nan(""));
    CHECK(std::isnan(max(x).item<double>()));
    CHECK(argmin(x).item<std::int64_t>() == (3000 * 20) + 3);
    CHECK(argmax(x, 0)[slice(3, {}, 15)].to_vec<int>() == std::vector{3000, 3000});
  }
}

}  // namespace
}  // namespace tenon::test
