// The log, the timeline and the counters.
#include <fstream>
#include <nlohmann/json.hpp>

#include "doubles/posing.hpp"

using namespace tenon;
using namespace tenon::test;
using Json = nlohmann::json;

namespace {

/// "category name backend" for each event.
Strings events_in(const std::string& file) {
  const Json trace = Json::parse(std::ifstream(file));
  Strings all;
  for (const Json& event : trace.at("traceEvents")) {
    if (event.at("ph") == "X") {
      CHECK(event.at("ts") >= 0);
      CHECK(event.at("dur") >= 0);
      all.push_back(event.at("cat").get<std::string>() + " " + event.at("name").get<std::string>() +
                    " " + event.at("args").at("backend").get<std::string>());
    }
  }
  return all;
}

}  // namespace

TEST_CASE("the routing log says where each op ran, and why the others did not") {
  const Stage stage("", {{.lacks = {TENON_SLOT_FFT}}},
                    [](Config& config) { config.log_routing = true; });
  (counting({2}) + counting({2})).synchronize();
  rfft(counting({10'000})).synchronize();
  (counting({10'000}) * 2 + 1).synchronize();
  const std::string host =
      " ran on cpu-tbb (cpu): auto: the highest priority on host memory that "
      "takes it; gpu ";
  CHECK(stage.notes ==
        Strings{"routing: add -> float64 (2,)" + host + "was not tried: the call is small",
                "routing: rfft -> complex128 (5001,)" + host + "has no fft kernel",
                "routing: multiply, add -> float64 (10000,)" + host +
                    "was not tried: the call is memory-bound, and under large_tensor_threshold"});
}

TEST_CASE("a trace has ops, compilations and transfers, and is whole while the runtime lives") {
  const TemporaryFolder folder;
  const std::string file = folder.write("trace.json", "an older file");
  const Stage stage("backend: gpu", {{}}, [&](Config& config) { config.trace_file = file; });
  CHECK(events_in(file).empty());
  const Tensor y = counting({2}) * 2 + 1;
  y.synchronize();
  CHECK(values(y) == Doubles{1, 3});
  CHECK(events_in(file) == Strings{"transfer to device gpu", "compile a \"kernel\" gpu",
                                   "op multiply, add gpu", "transfer to host gpu"});

  Config second = stage.runtime.config();
  second.backend = "cpu-tbb";
  const auto scope = use(Runtime(second));
  (void)(counting({2}) - counting({2}));
  CHECK(events_in(file).size() == 5);
  CHECK(events_in(file).back() == "op subtract cpu-tbb");
}

TEST_CASE("a trace that cannot be written is an error, and a sealed runtime writes none") {
  const TemporaryFolder folder;
  Config config;
  config.trace_file = folder.path() / "missing" / "trace.json";
  CHECK_ERROR(Runtime(config), ConfigError, "cannot write a trace to '" + config.trace_file);
  config.trace_file = folder.path() / "trace.json";
  config.sealed = true;
  const auto scope = use(Runtime(config));
  CHECK(values(counting({2}) + 1) == Doubles{1, 2});
  CHECK(std::filesystem::is_empty(folder.path()));
}

TEST_CASE("stats count each backend's work and memory, and empty_cache returns the pools") {
  const Stage stage("backend: gpu", {{.lacks = {TENON_SLOT_SORT}}});
  const Tensor y = counting({1000}) * 2 + 1;
  CHECK(values(sort(y)).back() == 1999);
  const BackendStats gpu = stage.stats();
  CHECK(std::tuple(gpu.calls, gpu.fused_ops, gpu.transfers, gpu.transferred_bytes,
                   gpu.bytes_in_use) == std::tuple(1, 1, 2, 16'000, 8000));
  CHECK(stage.runtime.stats().fallbacks.at(0).reason == "gpu has no sort kernel");
  CHECK(stage.stats("cpu-tbb").bytes_peak >= 16'000);
  CHECK(stage.stats("cpu-tbb").bytes_pooled >= 8000);
  stage.runtime.empty_cache();
  CHECK(stage.stats("cpu-tbb").bytes_pooled == 0);
  CHECK(stage.gpu.emptyings == 1);
}
