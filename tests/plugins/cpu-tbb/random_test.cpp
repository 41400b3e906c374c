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
