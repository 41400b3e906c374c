// Devices that are full, fail or are lost.
#include <thread>

#include "doubles/posing.hpp"

using namespace tenon;
using namespace tenon::test;

namespace {

const std::string strictly = "\nrouting: {on_fallback: error}";

/// 0, 1, 2, ... on the named backend alone.
Tensor computed(std::int64_t n) { return counting({n}).copy(); }

}  // namespace

TEST_CASE("a device's copy is freed as soon as it is out of date") {
  const Stage stage("backend: gpu");
  const Tensor x = computed(100);
  CHECK(stage.gpu.bytes_in_use == 800);
  x.to_backend("cpu") += 1;
  CHECK(stage.gpu.bytes_in_use == 0);
  Doubles memory(100);
  const Tensor lent = asarray(memory.data(), {100});
  add(lent, lent, lent);
  CHECK(stage.gpu.bytes_in_use == 0);
}

TEST_CASE("a small read moves only its span, until the parts have cost as much as the whole") {
  const Stage stage("backend: gpu");
  const Tensor x = computed(100'000);
  stage.runtime.reset_stats();
  CHECK(values(x[slice(500, 494, -2)]) == Doubles{500, 498, 496});
  CHECK(values(x[slice(10, 12)].to_backend("cpu") + 1) == Doubles{11, 12});
  CHECK(stage.stats().transferred_bytes == (5 + 2) * 8);
  for (std::int64_t n = 0; n < 1000; ++n) {
    REQUIRE(values(x[slice(n, n + 1)]) == Doubles{static_cast<double>(n)});
  }
  CHECK(stage.stats().transfers < 20);
}

TEST_CASE("a slice of a tensor that a device cannot hold runs there") {
  const Stage stage("backend: {gpu: {memory_limit: 100kB}}" + strictly);
  const Tensor x = counting({100, 1000});
  CHECK(sum(x[99]).item<double>() == 99'499'500);
  CHECK(stage.stats().transferred_bytes == 8000 + 8);
}

TEST_CASE("a write over all of a tensor does not fetch the old value") {
  const Stage stage("backend: gpu");
  const Tensor target = counting({100});
  target.assign(7);
  target.to_backend("cpu").assign(8);
  CHECK(values(target) == Doubles(100, 8));
  CHECK(stage.stats().transfers == 0);
}

TEST_CASE("a full device frees its pools, then its idle tensors, and only then falls back") {
  const Stage stage("backend: gpu", {{.capacity = 4000}});
  const Tensor oldest = computed(100);
  const Tensor newer = computed(100);
  stage.gpu.bytes_pooled = 2000;
  stage.runtime.reset_stats();
  const Tensor third = newer.copy();
  CHECK(stage.gpu.emptyings == 1);
  CHECK(stage.stats().transfers == 0);

  const Tensor large = concatenate({newer, newer, third});
  CHECK(stage.stats().transfers == 1);
  CHECK(values(oldest) == values(counting({100})));
  CHECK(stage.stats().transfers == 1);
  CHECK(stage.warnings.empty());

  CHECK((large * 2).backend_type() == "cpu-tbb");
  CHECK_THAT(stage.warnings.at(0), Catch::Contains("gpu is out of memory"));
}

TEST_CASE("a kernel that needs working memory gets room too") {
  const Stage stage("backend: gpu" + strictly);
  const Tensor idle = computed(100);
  stage.gpu.fail_next(Site::kernel, TENON_OUT_OF_MEMORY, 2);
  CHECK(values(cumsum(counting({3}))) == Doubles{0, 1, 3});
  CHECK(stage.gpu.bytes_in_use == 0);
  CHECK(values(idle).back() == 99);
}

TEST_CASE("a job twice the size of memory_limit finishes") {
  const std::string limit = "backend: {params: {memory_limit: 800kB}}\n";
  const auto [yaml, may_rest] = GENERATE_COPY(table<std::string, bool>({
      {"backend: {gpu: {memory_limit: 800kB}}", false},
      {limit + "routing: {preferred_backend: gpu}", false},
      {limit + "routing: {large_tensor_threshold: 10000}", true},
  }));
  const Stage stage(yaml);
  std::vector<Tensor> parts(20);
  std::ranges::generate(parts, [] { return counting({10'000}); });
  for (int round = 0; round < 3; ++round) {
    for (Tensor& part : parts) {
      part += 1;
    }
  }
  for (const Tensor& part : parts) {
    CHECK(sum(part).item<double>() == 49'995'000 + 30'000);
  }
  // Left to itself, `auto` does not send back at once what has just been evicted.
  CHECK(stage.stats().calls >= 20);
  CHECK((stage.stats().calls == 80) != may_rest);
  CHECK(stage.warnings.empty());
  CHECK(max(counting({200'000}) * 2).item<double>() == 399'998);
}

TEST_CASE("memory_limit binds a backend on the host only if that is named or preferred") {
  const std::string limit = "backend: {params: {memory_limit: 800kB}}\n";
  {
    const Stage stage(limit + GENERATE("", "routing: {preferred_backend: cuda}"));
    CHECK(max(counting({200'000})).item<double>() == 199'999);
  }
  const Stage stage(limit + "routing: {preferred_backend: cpu}");
  CHECK_ERROR(counting({200'000}), OutOfMemoryError, "memory_limit is 800000");
}

TEST_CASE("a plugin on host memory that finds no memory is stood in for") {
  const Pose mine{.name = "mine", .has_own_memory = false, .has_allocator = true};
  const Stage stage("", {mine});
  stage.gpu.fail_next(Site::allocation,
                      GENERATE(as<tenon_status>{}, TENON_OUT_OF_MEMORY, TENON_FAILED), 100);
  const Tensor x = counting({100});
  CHECK(values(x + x).back() == 198);
  CHECK(cumsum(x).backend_type() == "mine");
  CHECK(stage.warnings.empty());

  stage.gpu.fail_next(Site::kernel, TENON_OUT_OF_MEMORY);
  CHECK(values(cumsum(x)).back() == 4950);
  CHECK_THAT(stage.warnings.at(0), Catch::Contains("to cpu-tbb: mine failed"));
}

TEST_CASE("threads that evict each other's tensors get the right values") {
  const Stage stage("backend: gpu\nrouting: {on_fallback: allow}", {{.capacity = 8 * 800}});
  std::array<double, 4> totals{};
  {
    std::vector<std::jthread> threads;
    threads.reserve(totals.size());
    for (double& total : totals) {
      threads.emplace_back([&] {
        const auto scope = use(stage.runtime);
        std::array tensors{computed(100), computed(100), computed(100)};
        for (int step = 0; step < 600; ++step) {
          tensors[step % 3] += 1;
          tensors[(step + 1) % 3] = tensors[(step + 1) % 3].copy();
        }
        total = sum(tensors[0] + tensors[1] + tensors[2]).item<double>();
      });
    }
  }
  CHECK(std::ranges::count(totals, (3 * 4950) + (600 * 100)) == 4);
  CHECK(stage.gpu.bytes_in_use == 0);
}

TEST_CASE("a failed transfer goes down the chain, or is tried again") {
  const Stage stage("backend: gpu");
  stage.gpu.fail_next(GENERATE(Site::allocation, Site::upload, Site::download, Site::peer_copy));
  CHECK(values(computed(3).to_backend("gpu:1") * 2) == Doubles{0, 2, 4});
}

TEST_CASE("a write in place that fails half way is done elsewhere, where its operand survives") {
  const Stage stage("backend: gpu");
  Doubles memory{0, 1, 2, 3};
  const auto [x, status] = std::array{
      std::pair<Tensor, tenon_status>{counting({4}), TENON_FAILED},
      std::pair<Tensor, tenon_status>{computed(4), TENON_FAILED},
      std::pair<Tensor, tenon_status>{asarray(memory.data(), {4}), TENON_FAILED},
      std::pair<Tensor, tenon_status>{asarray(memory.data(), {4}), fails_late},
  }[GENERATE(0, 1, 2, 3)];
  stage.gpu.fail_next(Site::kernel, status);
  add(x, 1, x);
  CHECK(values(x) == Doubles{1, 2, 3, 4});
  CHECK(x.backend_type() == "cpu-tbb");
}

TEST_CASE("a write that has destroyed its operand is an error, until the tensor is overwritten") {
  const Stage stage("backend: gpu", {{.has_own_memory = GENERATE(true, false)}});
  const Tensor x = computed(4);
  stage.gpu.fail_next(Site::kernel);
  CHECK_ERROR(x[slice(1, {})] += 1, PluginError, "injected");
  CHECK_ERROR(values(x), PluginError, "a write to it failed half way");
  CHECK_ERROR(values(x + 1), PluginError, "a write to it failed half way");
  CHECK_ERROR(x.set({0}, 1), PluginError, "a write to it failed half way");
  x.assign(5);
  CHECK(values(x) == Doubles(4, 5));
}

TEST_CASE("a half-done write that may not be retried leaves no wrong value either") {
  const Stage stage("backend: gpu" + strictly, {{.has_own_memory = GENERATE(true, false)}});
  const Tensor x = computed(4);
  stage.gpu.fail_next(Site::kernel, TENON_FAILED, 2);
  CHECK_ERROR(x[slice(1, {})].assign(9), PluginError, "injected");
  CHECK_ERROR(values(x), PluginError, "a write to it failed half way");
}

TEST_CASE("a late failure goes down the chain if the host was waiting, and is an error if not") {
  const Stage stage("backend: gpu");
  stage.gpu.fail_next(Site::kernel, fails_late);
  CHECK(values(cholesky(array({{4.0}}))) == Doubles{2});
  stage.gpu.fail_next(Site::kernel, fails_late);
  CHECK(to_string(counting({2}) + 1) == "[1. 2.]");

  const Tensor x = counting({3});
  stage.gpu.fail_next(Site::upload, fails_late);
  const Tensor spoilt = cumsum(x);
  CHECK_ERROR(values(spoilt), PluginError, "injected, late");
  CHECK_ERROR(values(sort(spoilt.to_backend("cpu"))), PluginError, "injected, late");
  CHECK(values(cumsum(x)) == Doubles{0, 1, 3});
}

TEST_CASE("reading all of a deferred value survives a late failure, which leaves no bad copy") {
  const Stage stage("backend: gpu");
  const Tensor x = counting({3});
  stage.gpu.fail_next(GENERATE(Site::kernel, Site::upload), fails_late);
  CHECK(values(x + 1) == Doubles{1, 2, 3});
  CHECK(stage.stats("cpu-tbb").fallbacks == 1);
  CHECK(values(cumsum(x)) == Doubles{0, 1, 3});
  CHECK(stage.stats("cpu-tbb").fallbacks == 1);

  const Tensor one = counting({1});
  stage.gpu.fail_next(Site::kernel, fails_late);
  CHECK((one + 7).item<double>() == 7);
}

TEST_CASE("a small read of a deferred value moves only its span") {
  const Stage stage("backend: gpu");
  const Tensor x = computed(100'000);
  const Tensor y = x + 1;
  stage.runtime.reset_stats();
  CHECK(values(y[slice(10, 12)]) == Doubles{11, 12});
  CHECK(stage.stats().transferred_bytes == 2 * 8);
}

TEST_CASE("a lost device leaves the chain, and takes only what lived there alone") {
  const Stage stage(GENERATE("backend: gpu", "routing: {large_tensor_threshold: 10000}"));
  const Tensor mirrored = computed(10'000);
  const Tensor alone = mirrored.copy();
  CHECK(values(mirrored).back() == 9999);
  stage.gpu.fail_next(Site::kernel, TENON_DEVICE_LOST);
  CHECK(max(mirrored).item<double>() == 9999);

  const std::size_t warnings = stage.warnings.size();
  CHECK(warnings == 1);
  for (const Tensor& result : {mirrored + 1, cumsum(mirrored), rfft(mirrored)}) {
    CHECK(result.backend_type() == "cpu-tbb");
  }
  CHECK(stage.warnings.size() <= warnings + 1);
  CHECK_ERROR(values(alone), DeviceLostError, "only copy was on gpu, and gpu:0 was lost: injected");
  CHECK_ERROR(values(alone + 1), DeviceLostError, "only copy was on gpu");
  CHECK_ERROR(mirrored.to_backend("gpu"), PluginError, "gpu:0 was lost");
  CHECK_NOTHROW(stage.runtime.synchronize());
}
