// Choosing a device, and keeping within what it has.
#include <sys/wait.h>
#include <unistd.h>

#include "vulkan.hpp"

using namespace tenon;
using namespace tenon::test;

namespace {

void choose_automatically(Config& config) { config.backend = "auto"; }
void allow_fallback(Config& config) { config.on_fallback = FallbackPolicy::allow; }

std::string backend_of_a_large_product() {
  return matmul(ones({2, 400, 300}, float32), ones({300, 400}, float32)).backend_type();
}

/// Whether a shader has the SPIR-V instruction of that opcode and operands.
bool has(const std::vector<std::uint32_t>& shader, std::uint32_t opcode,
         std::vector<std::uint32_t> words) {
  words.insert(words.begin(), (static_cast<std::uint32_t>(words.size() + 1) << 16U) | opcode);
  return !std::ranges::search(shader, words).empty();
}

}  // namespace

TEST_CASE("auto passes a software device over, and takes a discrete one") {
  {
    const Vulkan vulkan({}, {}, choose_automatically);
    CHECK(backend_of_a_large_product() == "cpu-tbb");
    CHECK(posing::pose().most_allocated == 0);
  }
  const Vulkan vulkan({.is_discrete = true}, {}, choose_automatically);
  CHECK(backend_of_a_large_product() == "vulkan-compute");
}

TEST_CASE("params.device chooses the device, and a wrong param is named") {
  CHECK(Vulkan({}, {{"device", "vulkan:0"}}).runtime.backend().device() == "vulkan:0");
  CHECK_ERROR(strict("vulkan", {{"device", "7"}}).backend("vulkan"), PluginError, "no device 7");
  CHECK_ERROR(strict("vulkan", {{"minimal", "very"}}).backend("vulkan"), ConfigError,
              "minimal: expected true or false, got 'very'");
  CHECK_ERROR(strict("vulkan", {{"minimal", "true"}, {"wide", "true"}}).backend("vulkan"),
              ConfigError, "wide: the device lacks");
}

TEST_CASE("a device without float64 declines it, and the call falls back at full precision") {
  const Vulkan vulkan({.is_minimal = true}, {}, allow_fallback);
  const Tensor precise = array({1.0}) + 1e-12;
  CHECK(precise.item<double>() == 1 + 1e-12);
  CHECK(precise.backend_type() == "cpu-tbb");
  CHECK_THAT(vulkan.runtime.stats().fallbacks.at(0).reason,
             Catch::Contains("does not take float64"));
  CHECK((array({1.0}, float32) + 1).backend_type() == "vulkan-compute");
}

TEST_CASE("every kernel keeps within the least limits, whether the driver or a param sets them") {
  const auto compute = [] {
    Generator generator = rng(3);
    const Tensor x = rand(generator, {70, 70}, float32);
    const Tensor wide = rand(generator, {20'000'000}, float32);
    const Tensor positive = matmul(x, transpose(x)) / 70;
    // A column's maximum may lie off the diagonal, which must dominate for float32 to reach 1e-4.
    const Tensor steady =
        where(positive >= max(positive, 0), positive + 1, positive) + eye(70, {}, 0, float32) * 70;
    const Tensor many = x + x[0] + x[1] + x[2] + x[3] + x[4] + x[5];
    return concatenate({reshape(solve(steady, many), {-1}), reshape(abs(fft(x)) / 70, {-1}),
                        reshape(cumsum(sort(x, 0), 1) / 70, {-1}),
                        wide[slice(19'999'990, 20'000'000)]});
  };
  const Tensor expected = on_cpu(compute);
  const bool by_param = GENERATE(false, true);
  const Vulkan vulkan({.is_minimal = !by_param}, {{"minimal", by_param ? "true" : "false"}});
  (void)vulkan.runtime.backend("vulkan").capabilities();
  posing::pose().is_minimal = true;
  CHECK(max_difference(compute(), expected) < 1e-4);
}

TEST_CASE("a tensor beyond the storage range and the group count can be added and summed") {
  const Vulkan vulkan;
  constexpr std::int64_t n = std::int64_t{600} << 20U >> 3U;
  const Tensor x = arange(n);
  x.synchronize();
  const Tensor y = x + flip(x, 0);
  y.synchronize();
  CHECK(vulkan.stats().bytes_in_use >= 1200 << 20);
  CHECK(sum(x).item<std::int64_t>() == n * (n - 1) / 2);
  CHECK(sum(y).item<std::int64_t>() == n * (n - 1));
  CHECK(take(x, array({n - 1})).item<std::int64_t>() == n - 1);
}

TEST_CASE("positions beyond 2^31 are counted in 64 bits") {
  const Vulkan vulkan({.heap = std::uint64_t{4} << 30U});
  const Tensor bytes = empty({std::int64_t{1} << 31U}, uint8);
  const Tensor ends = bytes[slice(0, bytes.numel(), bytes.numel() - 1)];
  ends.assign(array({5, 9}, uint8));
  CHECK((ends + 1).to_vec<int>() == std::vector{6, 10});
  CHECK(argmax(flip(ends, 0)).item<int>() == 0);
}

TEST_CASE("every pass that carries a position beyond 2^32 counts in 64 bits") {
  const Vulkan vulkan({.drops_dispatches = true}, {{"allow_flush_denormals", "true"}});
  argmax(broadcast_to(array({1.0}, float32), {std::int64_t{1} << 33U})).synchronize();
  constexpr std::uint32_t op_capability = 17;
  constexpr std::uint32_t has_int64 = 11;
  REQUIRE(posing::pose().shaders.size() >= 2);
  for (const auto& shader : posing::pose().shaders) {
    CHECK(has(shader, op_capability, {has_int64}));
  }
}

TEST_CASE("widths of float that a device ties together are given one rounding mode") {
  const bool are_tied = GENERATE(false, true);
  const Vulkan vulkan({.ties_float_widths = are_tied});
  CHECK((array({1.5}) * 3).item<double>() == 4.5);
  constexpr std::uint32_t op_execution_mode = 16;
  constexpr std::uint32_t entry_point = 4;
  constexpr std::uint32_t round_to_even = 4462;
  const auto& shader = posing::pose().shaders.back();
  CHECK(has(shader, op_execution_mode, {entry_point, round_to_even, 64}));
  CHECK(has(shader, op_execution_mode, {entry_point, round_to_even, 16}) == are_tied);
}

TEST_CASE("a forked child is told that the device is not its own, and does not hang") {
  const Vulkan vulkan({}, {{"validate", "false"}});
  const Tensor x = cumsum(arange(4), 0);
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    const auto result = attempt([&] { return x.to_vec<int>(); });
    _exit(!result && result.error().kind() == ErrorKind::device_lost ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  CHECK(status == 0);
  CHECK(x.to_vec<int>() == std::vector{0, 1, 3, 6});
}

TEST_CASE("a static runtime leaves the driver alone at exit, since that has ended first") {
  posing::pose() = {};
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    (void)std::atexit([] { _exit(posing::pose().allocated != 0 ? 0 : 1); });
    static const Runtime runtime = strict("vulkan-compute");
    {
      const Use scope = use(runtime);
      arange(4).synchronize();
    }
    std::exit(2);  // NOLINT(concurrency-mt-unsafe)
  }
  int status = -1;
  waitpid(child, &status, 0);
  CHECK(status == 0);
}
