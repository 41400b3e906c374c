#include <cmath>

#include "support/support.hpp"

namespace tenon::test {
namespace {

struct Case {
  Shape shape;
  Shape axes;
};

/// By rows and by columns, short and long, in one segment and in several.
std::vector<Case> each_path() {
  return {{{5}, {0}},         {{70'001}, {0}},    {{300, 301}, {0, 1}},  {{900, 3}, {1}},
          {{50, 100}, {1}},   {{2, 40'000}, {1}}, {{25'000, 3}, {0}},    {{35, 2100}, {0}},
          {{500, 3, 3}, {1}}, {{3, 40, 70}, {1}}, {{700, 3, 4}, {0, 2}}, {{40, 1}, {1}}};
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

TEST_CASE("a sum has the same bits for any threads and layout, fused or not") {
  const Runtime one = strict("cpu-tbb", {{"threads", "1"}});
  const Runtime two = strict("cpu-tbb", {{"threads", "2"}});
  for (const Case& path : each_path()) {
    const auto normals_in = [&](const Runtime& runtime) {
      const Use scope = use(runtime);
      Generator generator = rng(2);
      return randn(generator, path.shape);
    };
    const Tensor stored = normals_in(one) * 3 + 1;
    stored.synchronize();
    CAPTURE(path.shape);
    CHECK(identical(sum(column_major(normals_in(two)) * 3 + 1, path.axes), sum(stored, path.axes)));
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
