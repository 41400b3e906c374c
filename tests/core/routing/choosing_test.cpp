// What `auto` chooses by the thresholds, and what a device is told.
#include "doubles/posing.hpp"

using namespace tenon;
using namespace tenon::test;

namespace {

const std::string low_thresholds =
    "routing: {small_tensor_threshold: 100, large_tensor_threshold: 1000}";

/// n ones that are only on the first device.
Tensor resident(std::int64_t n) {
  return (from_vec(Doubles(n, 1)).to_backend("gpu") * 1).copy().to_backend("auto");
}

}  // namespace

TEST_CASE("auto opens a device with its own memory only for a call that is worth it") {
  const Stage stage(low_thresholds);
  CHECK((counting({99}) + 1).backend_type() == "cpu-tbb");
  CHECK(matmul(counting({9, 9}), counting({9, 9})).backend_type() == "cpu-tbb");
  CHECK((counting({999}) + 1).backend_type() == "cpu-tbb");
  CHECK(take(counting({5000}), array({1, 2})).backend_type() == "cpu-tbb");
  CHECK(stage.gpu.opens == 0);
  const Tensor product = matmul(counting({10, 10}), counting({10, 10}));
  CHECK(product.backend_type() == "gpu");
  CHECK((product * 2 + 1).backend_type() == "gpu");
  CHECK((counting({1000}) + 1).backend_type() == "gpu");
  CHECK(stage.runtime.stats().fallbacks.empty());
}

TEST_CASE("devices go by priority, and the next is opened only for what the first cannot do") {
  const Stage stage(low_thresholds, {{.name = "absent", .priority = 30, .is_absent = true},
                                     {.name = "second", .priority = 10},
                                     {.name = "first", .priority = 20, .lacks = {TENON_SLOT_FFT}}});
  const Tensor x = counting({10, 10});
  CHECK(stage.explain([&] { return matmul(x, x); }) ==
        Strings{"first: auto: the call is compute-bound, and not small",
                "absent was not tried: no driver", "second was not tried: first comes first"});
  CHECK(stage.poses[1].opens == 0);
  CHECK(rfft(x).backend_type() == "second");
  CHECK(stage.warnings.empty());
}

TEST_CASE("auto passes over a software device, wherever it stands") {
  const Stage stage(low_thresholds, {{.priority = GENERATE(-1, 1), .lacks = {TENON_SLOT_FFT}},
                                     {.name = "soft", .declares = R"("software": true)"}});
  CHECK(rfft(counting({10, 10})).backend_type() == "cpu-tbb");
  CHECK((counting({1000}) + 1).backend_type() == "gpu");
  CHECK(stage.stats("soft").calls == 0);
}

TEST_CASE("a preferred backend gets all that is not small, and then fallback_backends do") {
  const Stage stage(
      "routing: {preferred_backend: gpu, small_tensor_threshold: 10, fallback_backends: [other]}",
      {{.lacks = {TENON_SLOT_SORT}}, {.name = "other", .priority = 5}});
  CHECK((counting({9}) + 1).backend_type() == "cpu-tbb");
  CHECK((counting({10}) + 1).backend_type() == "gpu");
  CHECK(sort(counting({10})).backend_type() == "other");
}

TEST_CASE("a device that is merely installed does not keep the host's work from being fused") {
  const Stage stage("", {{}}, [](Config& config) {
    auto& table = const_cast<tenon_plugin&>(*config.linked_plugins.front());
    table.mean = table.reduce = table.map;
  });
  CHECK(mean(counting({9001}) * 2).item<double>() == 9000);
  CHECK(stage.stats("cpu-tbb").fused_ops == 1);
  CHECK(stage.gpu.opens == 0);
}

TEST_CASE("auto weighs the bytes that would have to move either way") {
  const Stage stage(low_thresholds);
  CHECK((resident(500) + counting({500})).backend_type() == "gpu");
  CHECK((resident(100) + counting({5, 100})).backend_type() == "cpu-tbb");
  CHECK((resident(99) + 1).backend_type() == "cpu-tbb");
}

TEST_CASE("a loop that touches a few elements of a device's tensor leaves it there") {
  const Stage stage(GENERATE("", "routing: {preferred_backend: gpu}"));
  Tensor x = resident(100'000);
  stage.runtime.reset_stats();
  for (int step = 0; step < 5; ++step) {
    x.set({0}, 0);
    x += 1;
    CHECK(x[7].item<double>() == step + 2);
    CHECK(values(x[slice(0, 2)] * 2) == Doubles{2, 2.0 * (step + 2)});
  }
  CHECK(stage.stats().transferred_bytes == 5 * (8 + 16));
}

TEST_CASE("a loop that needs the host in every round does not bounce") {
  const Stage stage(low_thresholds, {{.lacks = {TENON_SLOT_SORT}}});
  Doubles memory(2000, 0);
  const std::string need = GENERATE("a kernel", "a look", "the caller's memory");
  Tensor x = need == "the caller's memory" ? asarray(memory.data(), {2000}) : from_vec(memory);
  for (int round = 0; round < 30; ++round) {
    if (need == "a kernel") {
      x = sort(x + 1);
    } else {
      x += 1;
      poke(x, 0, 0);
    }
  }
  CHECK(values(x).back() == 30);
  CHECK(stage.stats().transfers == 2);
}

TEST_CASE("one early look at a tensor does not keep a long loop from the device") {
  const Stage stage(low_thresholds);
  Tensor x = counting({2000}) + 1;
  poke(x, 0, 1);
  x += 1;
  CHECK(x.backend_type() == "cpu-tbb");
  for (int round = 0; round < 100; ++round) {
    x += 1;
  }
  CHECK(x.backend_type() == "gpu");
  CHECK(stage.stats().transfers == 3);
}

TEST_CASE("operands on different devices meet where the call runs") {
  const Stage stage(low_thresholds, {{.priority = 1}, {.name = "other"}});
  const Tensor there = (counting({2000}).to_backend("other") * 2).copy().to_backend("auto");
  CHECK((there + 1).backend_type() == "other");
  const Tensor total = resident(2000) + there + counting({2000});
  CHECK(total[1999].item<double>() == 1 + (3 * 1999));
}

TEST_CASE("a named backend that is unavailable is one warning, or an error, with the cause") {
  {
    const Stage stage("backend: gpu", {{.is_absent = true}});
    const Tensor x = counting({2, 2});
    CHECK(mean(sort(matmul(x, x) + 1)).item<double>() == 6.5);
    CHECK(values(einsum("ij,ij->i", concatenate({x, x}), ones({4, 2}))) == Doubles{1, 5, 1, 5});
    CHECK(stage.warnings == Strings{"calls fall back to cpu-tbb: gpu is unavailable: no driver"});
    CHECK(stage.runtime.stats().fallbacks.size() > 3);
    CHECK(stage.gpu.opens == 1);
  }
  const Stage stage("backend: gpu\nrouting: {on_fallback: error}", {{.is_absent = true}});
  CHECK_ERROR(counting({2}) + 1, FallbackError, "gpu is unavailable: no driver");
}

TEST_CASE("numerical liberties reach a kernel only when they are granted") {
  const auto [params, flags] = GENERATE(table<std::string, std::uint32_t>(
      {{"", 0},
       {"allow_tf32: true, allow_flush_denormals: false", TENON_ALLOW_TF32},
       {"allow_tf32: true, allow_flush_denormals: true",
        TENON_ALLOW_TF32 | TENON_ALLOW_FLUSH_DENORMALS}}));
  const Stage stage("backend: {gpu: {" + params + "}}",
                    {{.has_own_memory = GENERATE(false, true)}});
  for (int call = 0; call < 2; ++call) {
    stage.gpu.flags = 99;
    (counting({2}) + counting({2})).synchronize();
    CHECK(stage.gpu.flags == flags);
  }
  CHECK_ERROR(Config::parse("backend: {gpu: {allow_tf32: maybe}}"), ConfigError, "allow_tf32");
}

TEST_CASE("an embedder's queue goes to the device that it is named for") {
  int queue = 0;
  const auto with_queue = [&](const std::string& name) {
    return [&queue, name](Config& config) { config.native_queues[name] = &queue; };
  };
  const auto [name, index] = GENERATE(table<std::string, int>({{"GPU", 0}, {"gpu:1", 1}}));
  {
    const Stage stage("", {{}}, with_queue(name));
    (void)stage.runtime.plugins();
    CHECK(stage.gpu.native_queues == std::map<int, void*>{{index, &queue}, {1 - index, nullptr}});
  }
  CHECK_ERROR(Stage("", {{}}, with_queue("gpo:0")), ConfigError, "did you mean 'gpu'?");
  CHECK_ERROR(Stage("", {{}}, with_queue("auto")), ConfigError, "expected a device");
}

TEST_CASE("memory-bound work stays on the device that has its operands, whatever the priorities") {
  const Stage stage("routing: {large_tensor_threshold: 10000}",
                    {{}, {.name = "first", .priority = 9}});
  const Tensor x = counting({10'000});
  cumsum(x.to_backend("gpu")).synchronize();
  CHECK(stage.explain([&] { return x + x; }) ==
        Strings{"gpu: auto: the call reaches large_tensor_threshold",
                "first was not tried: the operands are on another device"});
  CHECK(stage.poses.back().opens == 0);
}
