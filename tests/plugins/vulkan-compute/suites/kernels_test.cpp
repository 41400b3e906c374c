// Sizes at which a kernel takes another way, and that are too large for `tenon check` to draw.
#include "vulkan.hpp"

using namespace tenon;
using namespace tenon::test;

TEST_CASE("a long inner axis is multiplied in slices and in several launches") {
  const Vulkan vulkan;
  // Few tiles share the axis out. A batch of many goes along it in turns.
  const auto [batch, k] = GENERATE(std::pair{1, 9001}, std::pair{129, 4101});
  const DType dtype = batch == 1 ? int32 : float16;
  const Tensor steps = astype(arange(k) % 3 - 1, dtype);
  const Tensor c =
      matmul(broadcast_to(steps, {batch, 12, k}), broadcast_to(reshape(steps, {k, 1}), {k, 13}));
  CHECK(all(c == k - ((k + 1) / 3)).item<bool>());
}

TEST_CASE("many values for one position are all added, and otherwise the last wins") {
  const Vulkan vulkan;
  constexpr std::int64_t n = 70'001;
  const Tensor positions = minimum(arange(n) % 100, 2);
  const Tensor sums = ones({4}, int64);
  const Tensor last = zeros({4}, int64);
  put(sums, positions, ones({n}, int64), 0, true);
  put(last, positions, arange(n), 0, false);
  CHECK(sums.to_vec<int>() == std::vector{702, 701, 68'601, 1});
  CHECK(last.to_vec<int>() == std::vector{70'000, 69'901, 69'999, 0});
}

TEST_CASE("a transform of three passes agrees with the CPU's") {
  const auto compute = [] {
    Generator generator = rng(1);
    return fft(randn(generator, {1 << 15, 3}, complex128), {.axis = 0, .norm = FftNorm::ortho});
  };
  const Tensor expected = on_cpu(compute);
  const Vulkan vulkan;
  CHECK(max_difference(compute(), expected) < 1e-14);
}

TEST_CASE("a view of many axes that do not merge is walked rightly") {
  const auto compute = [] {
    const Tensor x = transpose(reshape(arange(2 * 3 * 4 * 5 * 6 * 7 * 2), {2, 3, 4, 5, 6, 7, 2}));
    return concatenate({reshape(x + flip(x, 3), {-1}), reshape(sum(x, 2), {-1})});
  };
  const Tensor expected = on_cpu(compute);
  const Vulkan vulkan;
  CHECK(identical(compute(), expected));
}

TEST_CASE("operands that run across the result are read in tiles, to the same values") {
  const DType dtype = GENERATE(int8, float32, complex128);
  const auto compute = [&] {
    // No side is a multiple of a tile's.
    const Tensor x = astype(reshape(arange(131 * 4 * 131) % 101, {131, 4, 131}), dtype);
    x.synchronize();
    const Tensor turned = transpose(x);
    Tensor updated = copy(x);
    updated += flip(turned, 0);
    const Tensor target = zeros({131, 4, 131}, dtype);
    transpose(target)[slice(1, 131)].assign(x[slice(0, 130)]);
    return stack(std::vector{turned, updated, target});
  };
  const Tensor expected = on_cpu(compute);
  const Vulkan vulkan({}, {{"wide", dtype == int8 ? "true" : "false"}});
  CHECK(identical(compute(), expected));
  const int side = dtype == complex128 ? 9 : 5;
  CHECK(std::ranges::count(posing::pose().group_counts, 4 * side * side) >= 3);
}

TEST_CASE("the zero of a real number made complex counts as any other zero") {
  const Vulkan vulkan;
  const Tensor z = array({std::complex(1.0, -0.0), std::complex(1.0, HUGE_VAL)});
  const Tensor x = array({2.0, 2.0});
  CHECK_FALSE(std::signbit((z + x).to_vec<std::complex<double>>()[0].imag()));
  CHECK(std::isnan((z * x).to_vec<std::complex<double>>()[1].real()));
}
