#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

#include "support/support.hpp"

namespace tenon::test {
namespace {

using Work = std::function<std::vector<Tensor>()>;

/// Runs `work` on `reference`, and expects the same bits from each of `runtimes`.
void check_same(const std::vector<Runtime>& runtimes, const Work& work) {
  const auto run_in = [&](const Runtime& runtime) {
    const Use scope = use(runtime);
    return work();
  };
  const std::vector<Tensor> expected = run_in(strict("reference"));
  for (std::size_t runtime = 0; runtime < runtimes.size(); ++runtime) {
    const std::vector<Tensor> results = run_in(runtimes[runtime]);
    for (std::size_t result = 0; result < results.size(); ++result) {
      CAPTURE(runtime, result);
      CHECK(identical(results[result], expected[result]));
    }
  }
}

std::vector<Runtime> each_thread_count() {
  return {strict("cpu-tbb", {{"threads", "1"}}), strict("cpu-tbb", {{"threads", "2"}})};
}

Tensor integers(std::int64_t low, std::int64_t high, const Shape& shape) {
  Generator generator = rng(static_cast<std::uint64_t>(high));
  return randint(generator, low, high, shape);
}

/// Many ties, among them those whose bits differ, and values that differ in the last bit alone.
Tensor awkward(const Shape& shape, DType dtype) {
  if (!is_inexact(dtype)) {
    const std::int64_t top = std::numeric_limits<std::int64_t>::max();
    return astype(
        where(integers(0, 3, shape) == 0, integers(-top, top, shape), integers(-4, 5, shape)),
        dtype);
  }
  const double inf = std::numeric_limits<double>::infinity();
  const double nan = std::nan("");
  const Tensor choices =
      astype(from_vec<double>({0.0, -0.0, nan, -nan, inf, -inf, 1, 1 + 0x1p-52, -5e-324}),
             part_dtype(dtype));
  const Tensor parts = where(integers(0, 2, shape) == 0, take(choices, integers(0, 9, shape)),
                             astype(integers(-999, 999, shape), part_dtype(dtype)));
  Tensor x = zeros(shape, dtype);
  real(x).assign(parts);
  if (is_complex(dtype)) {
    imag(x).assign(flip(parts));
  }
  return x;
}

Work sorts(const Shape& shape, int axis, DType dtype) {
  return [=] {
    const Tensor x = flip(awkward(shape, dtype));
    return std::vector{sort(x, axis), sort(x, axis, true), argsort(x, axis),
                       argsort(x, axis, true)};
  };
}

TEST_CASE("sort: every dtype is stable in both directions, by every method") {
  const std::vector<Runtime> runtimes = each_thread_count();
  for (const DType dtype : all_dtypes) {
    for (const Shape& shape : {Shape{63}, Shape{700}, Shape{37, 13}}) {
      CAPTURE(dtype, shape);
      check_same(runtimes, sorts(shape, 0, dtype));
    }
  }
}

std::vector<Runtime> each_isa() {
  std::vector<Runtime> runtimes;
  for (const std::string& isa : cpu_isas()) {
    runtimes.push_back(strict("cpu-tbb", {{"isa", isa}}));
  }
  return runtimes;
}

TEST_CASE("sort: the networks suit any length on each instruction set") {
  const std::vector<Runtime> runtimes = each_isa();
  for (const int length : {1, 2, 3, 5, 8, 16, 17, 32, 33, 64, 100, 129, 256, 257, 1100}) {
    CAPTURE(length);
    check_same(runtimes, sorts({9, length}, 1, float32));
    check_same(runtimes, sorts({2, length}, 1, float64));
  }
}

TEST_CASE("sort: floats with no NaN and no -0 are stable where their high bits tie") {
  check_same(each_isa(), [] {
    const Tensor x = (integers(0, 2, {3000}) * 4 - 2) * (1 + (integers(0, 500, {3000}) * 0x1p-52));
    return std::vector{argsort(x), argsort(x, 0, true), sort(x, 0, true)};
  });
}

TEST_CASE("sort: a partition's order does not depend on the threads") {
  std::vector<Tensor> results;
  for (const Runtime& runtime : each_thread_count()) {
    const Use scope = use(runtime);
    results.push_back(partition(integers(0, 1'000'000, {150'000}), {70'000}));
  }
  CHECK(identical(results[0], results[1]));
  CHECK(!std::ranges::is_sorted(results[0].to_vec<std::int64_t>()));
}

TEST_CASE("convolve: a lone line is right at every count of places and taps") {
  const std::vector<Runtime> runtimes = each_isa();
  const DType dtype = GENERATE(float32, float64, complex128);
  for (const auto& [length, taps] : std::vector<std::pair<int, int>>{
           {3, 2}, {17, 5}, {70, 66}, {300, 297}, {700, 600}, {5000, 3}, {4200, 4199}}) {
    CAPTURE(dtype, length, taps);
    check_same(runtimes, [&] {
      // Small whole numbers, so that no order of operations rounds.
      const Tensor parts = astype(integers(1, 9, {length}), dtype);
      const Tensor a = is_complex(dtype) ? parts * std::complex(2.0, 1.0) : parts;
      const Tensor v = a[slice(0, taps)] + 1;
      const ConvolveMode mode = taps > 1000 ? ConvolveMode::valid : ConvolveMode::full;
      return std::vector{convolve(a, v, mode), correlate(a, v, ConvolveMode::valid),
                         convolve(flip(a), v, ConvolveMode::valid)};
    });
  }
}

TEST_CASE("sort: threads that share one line keep it stable") {
  const DType dtype = GENERATE(boolean, float32, float64, int64);
  check_same(each_thread_count(), sorts({20000}, 0, dtype));
}

TEST_CASE("sort: zeros of both signs keep their order") {
  const Use scope = use(strict("cpu-tbb"));
  const Tensor x = from_vec<double>({0.0, 1, -0.0, -1, 0.0, -0.0});
  CHECK(identical(sort(x), from_vec<double>({-1, 0.0, -0.0, 0.0, -0.0, 1})));
  CHECK(identical(sort(x, 0, true), from_vec<double>({1, 0.0, -0.0, 0.0, -0.0, -1})));
}

TEST_CASE("scan: lines are right one by one and abreast") {
  const DType dtype = GENERATE(int8, int64, float16, float32, complex128);
  const Shape shape = GENERATE(Shape{3, 20, 3}, Shape{40, 9, 200}, Shape{1, 30, 2500});
  CAPTURE(dtype, shape);
  check_same(each_thread_count(), [&] {
    // Small whole numbers, so that no order of operations rounds.
    const Tensor x = astype(integers(1, 3, shape), dtype);
    return std::vector{cumsum(x, 1, dtype), cumsum(transpose(x), 1, dtype), cumprod(x, 1, dtype),
                       cumsum(flip(x), 0, dtype)};
  });
}

TEST_CASE("scan: float32 and float16 sums do not stall") {
  const Use scope = use(strict("cpu-tbb"));
  const Tensor x = ones({101, GENERATE(1, 8)}, float32);
  x.set({0}, 0x1p24);
  CHECK(cumsum(x, 0)[{100, 0}].item<double>() == 0x1p24 + 100);
  CHECK(cumsum(ones({4000}, float16))[3999].item<double>() == 4000);
}

TEST_CASE("gather and scatter: rows of every short size are copied whole") {
  const std::vector<Runtime> runtimes = each_thread_count();
  for (int width = 1; width <= 70; ++width) {
    CAPTURE(width);
    check_same(runtimes, [&] {
      const Tensor x = astype(integers(0, 256, {5, width}), uint8);
      const Tensor rows = from_vec<std::int64_t>({3, 0, 3, 1});
      const Tensor y = x.copy();
      put(y, rows, x[slice(0, 4)], 0);
      return std::vector{take(x, rows, 0), y};
    });
  }
}

TEST_CASE("gather and scatter: short rows keep the order of repeated positions") {
  const int width = GENERATE(2, 3, 4);
  check_same(each_thread_count(), [&] {
    const Tensor x = astype(integers(0, 1000, {300, width + 1}), float32);
    std::vector<Tensor> results;
    for (const Tensor& part : {x[{slice(), slice(1, {})}], x[{slice(), slice(1, {})}].copy()}) {
      for (const int axis : {0, 1}) {
        const Tensor positions = integers(0, axis == 0 ? 40 : 2, {part.size(axis)});
        results.push_back(take(part, positions, axis));
        put(results.emplace_back(zeros_like(part)), positions, part, axis);
      }
    }
    return results;
  });
}

TEST_CASE("gather and scatter: threads meet repeated positions in order") {
  const DType dtype = GENERATE(boolean, int16, float32, complex128);
  const int axis = GENERATE(0, 1);
  CAPTURE(dtype, axis);
  check_same(each_thread_count(), [&] {
    const Shape shape{90, 600};
    const Tensor values = astype(integers(0, 1000, shape), dtype);
    const Tensor positions = integers(0, 40, {shape[axis]});
    const Tensor written = zeros(shape, dtype);
    const Tensor added = flip(zeros(shape, dtype), 0);
    put(written, positions, values, axis);
    put(added, positions, values, axis, true);
    return std::vector{written, added, take(values, positions, axis),
                       take_along_axis(values, integers(0, 90, shape), axis)};
  });
}

}  // namespace
}  // namespace tenon::test
