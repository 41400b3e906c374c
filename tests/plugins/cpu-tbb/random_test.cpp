#include <cmath>
#include <cstdint>
#include <vector>

#include "support/support.hpp"

namespace tenon::test {
namespace {

TEST_CASE("uniforms come from the known answer of Philox4x32-10") {
  for (const std::string& isa : cpu_isas()) {
    CAPTURE(isa);
    const Use scope = use(strict("cpu-tbb", {{"isa", isa}}));
    // Random123's vector for a counter and key of the digits of pi.
    Generator generator(
        {{0xA409'3822, 0x299F'31D0}, {0x1319'8A2E, 0x0370'7344}, 0x85A3'08D3'243F'6A88});
    CHECK((rand(generator, {4}, float32) * 0x1p24).to_vec<int>() ==
          std::vector{0xD16CFE, 0x94FDCC, 0x5001E4, 0x24126E});
  }
}

TEST_CASE("integers agree with reference for narrow and wide ranges") {
  const std::int64_t high = GENERATE(7LL, 0xFFFF'FFFFLL, 0x1'0000'0000LL);
  const auto draw_in = [&](const Runtime& runtime) {
    const Use scope = use(runtime);
    Generator generator = rng(6);
    return randint(generator, 0, high, {1001});
  };
  const Tensor expected = draw_in(strict("reference"));
  for (const std::string& isa : cpu_isas()) {
    CAPTURE(high, isa);
    CHECK(identical(draw_in(strict("cpu-tbb", {{"isa", isa}})), expected));
  }
}

TEST_CASE("a choice without replacement is the start of a permutation") {
  const Use scope = use(strict("cpu-tbb"));
  const std::int64_t wanted = GENERATE(1, 50);
  // For one pick, some of these seeds leave too few small keys, and everything is sorted.
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    Generator first = rng(seed);
    Generator second = rng(seed);
    CHECK(identical(choice(first, 600, {wanted}, {.replace = false}),
                    permutation(second, 600)[slice(0, wanted)]));
  }
}

TEST_CASE("normals agree with reference for long and short rows, with any threads") {
  const DType dtype = GENERATE(float32, float64);
  const Shape shape =
      GENERATE(Shape{1, 20'001}, Shape{3, 1024}, Shape{700, 3}, Shape{700, 8}, Shape{40, 131});
  const auto draw_in = [&](const Runtime& runtime) {
    const Use scope = use(runtime);
    std::vector<Generator> generators = spawn_rngs(5, shape[0]);
    generators[0].advance(0xFFFF'FFFD);  // The position carries into its high word.
    return randn(generators, shape, dtype);
  };
  const Tensor expected = draw_in(strict("reference"));
  for (const std::string& isa : cpu_isas()) {
    CAPTURE(dtype, shape, isa);
    const Tensor normals = draw_in(strict("cpu-tbb", {{"isa", isa}, {"threads", "2"}}));
    CHECK(max_difference(normals, expected) < (dtype == float32 ? 2e-6 : 1e-14));
    CHECK(identical(normals, draw_in(strict("cpu-tbb", {{"isa", isa}, {"threads", "1"}}))));
  }
}

}  // namespace
}  // namespace tenon::test
