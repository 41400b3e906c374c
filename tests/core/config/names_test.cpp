#include "core/plugins/folder.hpp"

using namespace tenon;
using test::PluginFolder;

namespace {

/// With the plugins "sample" (device prefix "toy", param "colour"), and "cuda" only if asked for.
Runtime start(const std::string& yaml, bool with_cuda = false) {
  const PluginFolder folder;
  folder.add("sample");
  if (with_cuda) {
    folder.add("named_cuda");
  }
  Config config = folder.config(yaml);
  config.probe = false;
  return Runtime(config);
}

/// What the sample plugin was opened with.
std::string opened_with(const std::string& params) {
  return start("backend: {sample: " + params + "}").backend().capabilities().json;
}

std::string number(const std::string& json, const std::string& key) {
  const std::size_t start = json.find_first_of("0123456789", json.find('"' + key + '"'));
  return json.substr(start, json.find_first_not_of("0123456789", start) - start);
}

}  // namespace

TEST_CASE("a backend is found by name, device prefix or device, in any case") {
  const Runtime runtime = start("");
  CHECK(runtime.backend("SAMPLE").backend_name() == "sample");
  CHECK(runtime.backend("Toy").backend_name() == "sample");
  CHECK(runtime.backend("toy:1").device() == "toy:1");
  CHECK_ERROR(runtime.backend("toy:one"), ConfigError, "got 'toy:one'");
  CHECK_ERROR(runtime.backend("sampel"), ConfigError, "did you mean 'sample'?");
}

TEST_CASE("aliases stand for Tenon's own plugins, installed or not") {
  const Runtime runtime = start("");
  for (const char* alias : {"cpu", "NumPy", "numba"}) {
    CHECK_ERROR(runtime.backend(alias), PluginError, "cpu-tbb is unavailable");
  }
  for (const char* alias : {"wgpu", "vulkan"}) {
    CHECK_ERROR(runtime.backend(alias), PluginError, "vulkan-compute is unavailable");
  }
  CHECK_ERROR(runtime.backend("cupy"), PluginError, "cuda is unavailable");
}

TEST_CASE("torch goes by its device") {
  const Backend on_gpu = start("backend: {torch: {device: 'cuda:1'}}", true).backend();
  CHECK(on_gpu.backend_name() == "cuda");
  CHECK(on_gpu.device() == "cuda:1");

  const auto on_cpu = use(start("backend: {torch: {device: cpu}}\nrouting: {on_fallback: error}"));
  CHECK_ERROR(sin(arange(3.0)).to_vec<double>(), PluginError, "cpu-tbb");

  CHECK(start("backend: torch").backend().backend_name() == "sample");
}

TEST_CASE("a wrong name is an error with its origin and the nearest spelling") {
  const std::map<std::string, std::string> cases{
      {"\nbackend: cpu_tbb", "text:2: plugins.backend.name: unknown backend 'cpu_tbb'"},
      {"backend: cpu_tbb", "did you mean 'cpu-tbb'?"},
      {"routing: {preferred_backend: vulcan}", "did you mean 'vulkan'?"},
      {"routing: {fallback_backends: [cpu, referense]}", "did you mean 'reference'?"},
      {"routing: {operations: {fft: cdua}}", "routing.operations.fft: unknown backend 'cdua'"},
      {"routing: {operations: {matmull: cuda}}", "did you mean 'matmul'?"},
      {"backend: {params: {thread: 2}}", "did you mean 'threads'?"},
      {"backend: {sample: {color: red}}", "did you mean 'colour'?"},
      {"backend: {params: {device: 'cdua:0'}}", "params.device: unknown backend 'cdua:0'"},
  };
  for (const auto& wrong : cases) {
    CAPTURE(wrong.first);
    CHECK_ERROR(start(wrong.first), ConfigError, wrong.second);
  }
}

TEST_CASE("values that code has set are checked too") {
  Config config;
  config.builtin_plugin_folder = false;
  config.params["threads"] = "-2";
  CHECK_ERROR(Runtime(config), ConfigError, "code: plugins.backend.params.threads: expected");
  config.params.clear();
  config.large_tensor_threshold = -1;
  CHECK_ERROR(Runtime(config), ConfigError, "code: routing.large_tensor_threshold: expected");
}

TEST_CASE("QPhase's params, and those of a backend that is not installed, are accepted") {
  CHECK_NOTHROW(start(R"(backend: {sample: {device: null, float_dtype: float32, fast_math: true,
      optimize_einsum: true, enable_cache: true, enable_grad: false}})"));
  CHECK_NOTHROW(start("backend: {cuda: {streams: 4}}"));
  CHECK_ERROR(start("backend: {cuda: {streams: 4}}", true), ConfigError, "got 'streams'");
}

TEST_CASE("the common params reach the plugin as numbers") {
  CHECK(number(opened_with("{threads: '3'}"), "threads") == "3");
  CHECK(number(opened_with("{threads: auto}"), "threads") == number(opened_with("{}"), "threads"));
  CHECK(number(opened_with("{device: 1}"), "index") == "1");
  CHECK(number(opened_with("{device: 'toy:1'}"), "index") == "1");
  CHECK(number(opened_with("{device: toy}"), "index") == "0");
  CHECK(number(opened_with("{memory_limit: 4GiB}"), "limit") == "4294967296");
  CHECK(number(opened_with("{memory_limit: 1.5 mb}"), "limit") == "1500000");
  CHECK(number(opened_with("{memory_limit: 4096}"), "limit") == "4096");
}
