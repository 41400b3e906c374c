#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

#include "support/support.hpp"

namespace tenon::test {
namespace {

/// Philox4x32-10, from Salmon et al., "Parallel random numbers: as easy as 1, 2, 3" (2011).
std::array<std::uint32_t, 4> philox(const tenon_stream& stream, std::uint64_t block) {
  const auto low = [](std::uint64_t x) { return static_cast<std::uint32_t>(x); };
  const std::uint64_t position = stream.position + block;
  std::array words{low(position), low(position >> 32U), stream.nonce[0], stream.nonce[1]};
  for (std::uint32_t round = 0; round < 10; ++round) {
    const std::uint64_t first = std::uint64_t{0xD251'1F53} * words[0];
    const std::uint64_t second = std::uint64_t{0xCD9E'8D57} * words[2];
    words = {low(second >> 32U) ^ words[1] ^ (stream.key[0] + (round * 0x9E37'79B9U)), low(second),
             low(first >> 32U) ^ words[3] ^ (stream.key[1] + (round * 0xBB67'AE85U)), low(first)};
  }
  return words;
}

TEST_CASE("float64 uniforms have exactly the bits that the ABI defines") {
  const std::int64_t count = GENERATE(1, 7, 33, 1000, 70'001);
  // The position carries into its high word.
  const tenon_stream stream{{0xA409'3822, 0x299F'31D0}, {0x1319'8A2E, 0x0370'7344}, 0xFFFF'FFFD};
  std::vector<double> expected;
  for (std::int64_t i = 0; i < count; ++i) {
    const auto words = philox(stream, i / 2);
    const std::uint64_t bits =
        words[2 * (i % 2)] + (std::uint64_t{words[(2 * (i % 2)) + 1]} << 32U);
    expected.push_back(static_cast<double>(bits >> 12U) * 0x1p-52);
  }
  for (const std::string& isa : cpu_isas()) {
    CAPTURE(count, isa);
    const Use scope = use(strict("cpu-tbb", {{"isa", isa}, {"threads", "2"}}));
    Generator first(stream);
    Generator second(stream);
    CHECK(rand(first, {count}, float64).to_vec<double>() == expected);
    CHECK(uniform(second, 0, 1, Shape{count}).to_vec<double>() == expected);
  }
}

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

TEST_CASE("the few draws that the host finishes are those that kernels alone give") {
  const std::int64_t count = GENERATE(1, 10, 255, 3001);
  const auto draw_in = [&](const Runtime& runtime) {
    const Use scope = use(runtime);
    Generator generator = rng(count);
    std::vector<Tensor> draws;
    for (const double rate : {0.0, 0.3, 9.9, 10.0, 50.0, 1e9}) {
      draws.push_back(poisson(generator, rate, Shape{count}));
    }
    draws.push_back(poisson(generator, rand(generator, {count}) * 30));
    draws.push_back(poisson(generator, array({2.0, 12.0}), Shape{count / 2, 2}));
    draws.push_back(normal(generator, 1, 0.3, Shape{count}));
    draws.push_back(exponential(generator, 0.3, Shape{count}));
    draws.push_back(exponential(generator, rand(generator, {count})));
    return draws;
  };
  // The host leaves all work to the kernels while they are observed.
  const Runtime observed = strict("cpu-tbb");
  observed.observe([](const CallRecord&) {});
  const std::vector<Tensor> expected = draw_in(observed);
  const std::vector<Tensor> draws = draw_in(strict("cpu-tbb"));
  for (std::size_t i = 0; i < draws.size(); ++i) {
    CAPTURE(count, i);
    CHECK(identical(draws[i], expected[i]));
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
