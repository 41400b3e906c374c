// What the plugin asks of a driver. These counts are the same on any hardware.
#include "vulkan.hpp"

using namespace tenon;
using namespace tenon::test;

namespace {

/// Euler-Maruyama steps of a Kerr oscillator.
Tensor simulate(Tensor a, Generator& generator, int steps) {
  using Complex = std::complex<double>;
  for (int step = 0; step < steps; ++step) {
    const Tensor w = randn(generator, {2, a.size(0)});
    const Tensor power = real(a) * real(a) + imag(a) * imag(a);
    a = a + (Complex(0.5, -1) - Complex(1, 0.3) * power) * a * 1e-3 +
        0.03 * (w[0] + Complex(0, 1) * w[1]);
  }
  a.synchronize();
  return a;
}

}  // namespace

TEST_CASE("a*2+b is one dispatch, and a new scalar or size compiles nothing") {
  const Vulkan vulkan;
  const auto dispatches_for = [&](std::int64_t n, double factor) {
    const Tensor a = from_vec(std::vector<float>(n, 3));
    const Tensor b = from_vec(std::vector<float>(n, 1));
    const int before = posing::pose().dispatches;
    CHECK((a * factor + b).to_vec<float>() == std::vector<float>(n, (3 * factor) + 1));
    return posing::pose().dispatches - before;
  };
  dispatches_for(7, 2);
  const BackendStats warm = vulkan.stats();
  CHECK(dispatches_for(4'000'000, 2) == 1);
  CHECK(dispatches_for(1, 5) == 1);
  CHECK(dispatches_for(1025, -0.25) == 1);
  CHECK(vulkan.stats().compilations == warm.compilations);
  CHECK(vulkan.stats().dispatches == posing::pose().dispatches);
}

TEST_CASE("a warm SDE loop makes no transfer, compile or allocation, and submits in batches") {
  const auto start = [] { return full({200}, 1, complex128); };
  const Tensor expected = on_cpu([&] {
    Generator generator = rng(7);
    return simulate(start(), generator, 1010);
  });
  const Vulkan vulkan({.is_discrete = true});
  Generator generator = rng(7);
  const Tensor warmed = simulate(start(), generator, 10);
  const BackendStats before = vulkan.stats();
  const int submissions = posing::pose().submissions;
  const Tensor result = simulate(warmed, generator, 1000);
  const BackendStats after = vulkan.stats();

  CHECK(after.transfers == before.transfers);
  CHECK(after.compilations == before.compilations);
  CHECK(after.system_allocations == before.system_allocations);
  CHECK(after.dispatches - before.dispatches == 2000);
  CHECK(after.submissions - before.submissions == posing::pose().submissions - submissions);
  CHECK(20 * (after.submissions - before.submissions) <= 2000);
  CHECK(max_difference(result, expected) < 1e-12);
}

TEST_CASE("only commands that depend on each other are kept apart") {
  const Vulkan vulkan;
  const Tensor step = arange(3);
  std::vector<Tensor> totals{step * 0, step * 0, step * 0, step * 0};
  const auto barriers_for = [&](std::initializer_list<int> targets) {
    const int before = posing::pose().barriers;
    for (const int target : targets) {
      totals[target] += step;
    }
    return posing::pose().barriers - before;
  };
  step.synchronize();
  barriers_for({0, 1, 2, 3});
  CHECK(barriers_for({3, 2, 1, 0}) == 1);
  CHECK(barriers_for({0, 0, 0, 0}) == 4);
  CHECK(totals[0].to_vec<int>() == std::vector{0, 6, 12});
}

TEST_CASE("the validation layer would report a missing barrier") {
  const Vulkan vulkan({.drops_barriers = true});
  cumsum(cumsum(arange(9), 0), 0).synchronize();
  REQUIRE(!vulkan.errors->empty());
  CHECK_THAT(vulkan.errors->front(),
             Catch::Contains("SYNC-HAZARD") || Catch::Contains("READ_AFTER_WRITE hazard"));
  vulkan.errors->clear();
}

TEST_CASE("long work is cut into submissions that a watchdog would allow") {
  const Vulkan vulkan({}, {{"validate", "false"}});
  // Each element is taken to cost some thousands of operations on a slow card.
  const Tensor x = broadcast_to(array(std::complex(0.5, 0.25)), {3'000'000});
  const auto compute = [](const Tensor& z) { return sum(z / (z / (z / 2))); };
  compute(x[slice(0, 1)]).synchronize();
  const BackendStats before = vulkan.stats();
  const auto total = compute(x).item<std::complex<double>>();
  CHECK(std::abs(total - std::complex(750'000.0, 375'000.0)) < 1e-6);
  CHECK(vulkan.stats().submissions - before.submissions >= 3);
}

TEST_CASE("costly work is cut into dispatches that each have groups for a whole card") {
  const Vulkan vulkan({.drops_dispatches = true},
                      {{"validate", "false"}, {"allow_flush_denormals", "true"}});
  const auto groups_at_first = [](const auto& compute) {
    posing::pose().group_counts.clear();
    compute().synchronize();
    return posing::pose().group_counts.at(0);
  };
  const Tensor z = array(std::complex(0.5, 0.25));
  const Tensor matrix = broadcast_to(z, {2048, 2048});
  const Tensor line = broadcast_to(z, {100'000'000});
  CHECK(groups_at_first([&] { return matmul(matrix, matrix); }) >= 500);
  CHECK(groups_at_first([&] { return sum(line / (line / (line / 2))); }) >= 450);
}
