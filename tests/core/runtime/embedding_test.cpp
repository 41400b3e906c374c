// Plugins that come late, are linked in or bring their own ops, and sealed runtimes.
#include <atomic>
#include <thread>

#include "support/watched.hpp"

using namespace tenon;
using namespace tenon::test;
namespace fs = std::filesystem;

namespace {

const fs::path tiny_file = TENON_BUILD_DIR "/tests/doubles/tiny/tiny.so";
const Doubles twice{2};

tenon_plugin table_called(const char* name) {
  return {
      .struct_size = sizeof(tenon_plugin), .abi_version = TENON_ABI_VERSION, .backend_name = name};
}

Strings names_in(const Runtime& runtime) {
  Strings names;
  for (const PluginInfo& plugin : runtime.plugins()) {
    names.push_back(plugin.name);
  }
  return names;
}

}  // namespace

TEST_CASE("rescan picks up a new file while other threads compute") {
  const TemporaryFolder folder;
  folder.write("tiny.so", "half copied");
  Config config;
  config.builtin_plugin_folder = false;
  config.plugin_paths = {folder.path(), TENON_BUILD_DIR "/lib/tenon/plugins/cpu-tbb.so"};
  const Runtime runtime(config);
  const auto scope = use(runtime);
  const Tensor x = array({-1.0});
  CHECK(abs(x).backend_type() == "cpu-tbb");

  std::atomic<int> wrong = 0;
  {
    const std::jthread worker([&](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
        wrong += abs(x).item<double>() == 1 ? 0 : 1;
      }
    });
    fs::copy_file(tiny_file, folder.path() / "tiny.so", fs::copy_options::overwrite_existing);
    runtime.rescan();
    CHECK(abs(x).backend_type() == "tiny");
  }
  CHECK(wrong == 0);

  fs::rename(folder.path() / "tiny.so", folder.path() / "again.so");
  runtime.rescan();
  CHECK(abs(x).backend_type() == "tiny");
  CHECK_THAT(runtime.plugins().at(2).reason, Catch::Contains("duplicate name 'tiny'"));
}

TEST_CASE("a plugin's own op is checked, repacked for, routed and reported like any other") {
  Watched watched(
      "backend: reference\nrouting: {operations: {scaled_outer: named}, on_fallback: error}",
      {"named"});
  CHECK(watched.runtime.named_ops() == Strings{"scaled_outer"});
  const Tensor a = array({1.0, 2.0});
  const Tensor y = invoke("scaled_outer", {flip(a), counting({3})}, twice);
  CHECK(y.shape() == Shape{2, 3});
  CHECK(values(y) == Doubles{0, 4, 8, 0, 2, 4});
  CHECK(watched.calls.back().ops == Strings{"scaled_outer"});
  CHECK(y.backend_type() == "named");

  CHECK_ERROR(invoke("scaled_outr", {a}), ValueError, "did you mean 'scaled_outer'?");
  CHECK_ERROR(invoke("scaled_outer", {a}, twice), ValueError, "expected 2 tensors, got 1");
  CHECK_ERROR(invoke("scaled_outer", {a, a}), ShapeError, "scaled_outer: expected two vectors");
  CHECK_ERROR(invoke("scaled_outer", {a, zeros({0})}, twice), ShapeError, "with elements");
  CHECK_ERROR(invoke("scaled_outer", {a, array({1})}, twice), PluginError, "does not take int64");
}

TEST_CASE("an op that the named backend lacks falls back to the plugin that has it") {
  Watched watched("backend: cpu-tbb", {"named"});
  CHECK(invoke("scaled_outer", {counting({2}), counting({2})}, twice).backend_type() == "named");
  CHECK(watched.warnings->size() == 1);
}

TEST_CASE("a kernel never gets a call that only a namesake's shape rule has taken") {
  tenon_named_op op{sizeof op, "scaled_outer", GENERATE(1, 2), nullptr};
  const std::array<const tenon_named_op*, 2> ops{&op, nullptr};
  tenon_plugin linked = table_called("namesake");
  linked.named_ops = ops.data();
  linked.priority = -1;
  linked.named = [](void*, const tenon_call*, tenon_error*) -> tenon_status { return TENON_OK; };
  Config config;
  config.plugin_paths = {TENON_BUILD_DIR "/tests/doubles/named"};
  config.linked_plugins = {&linked};
  const auto scope = use(Runtime(config));
  const std::vector<Tensor> inputs(op.input_count, ones({3}));
  CHECK_ERROR(invoke("scaled_outer", inputs), PluginError, "namesake and named both have an op");
  CHECK_ERROR(invoke("scaled_outer", inputs, twice), PluginError, "disagree on this call");

  op.input_count = 2;
  op.shape_rule = [](const tenon_call* call, tenon_result_type* result, tenon_error*) {
    result->shape[result->rank++] = call->inputs[1]->shape[0];
    return tenon_status{TENON_OK};
  };
  CHECK(values(invoke("scaled_outer", {ones({1}), ones({2})}, twice)) == Doubles{2, 2});

  // NOLINTNEXTLINE(performance-no-int-to-ptr): the address is meant to be no function's.
  op.shape_rule = reinterpret_cast<decltype(op.shape_rule)>(std::uintptr_t{8});
  CHECK_ERROR(Runtime(config), ConfigError, "a shape rule is a wild pointer");
}

TEST_CASE("a linked table comes before a file of the same name, and a bad one is an error") {
  const tenon_plugin linked = table_called("tiny");
  Config config;
  config.plugin_paths = {tiny_file};
  config.linked_plugins = {&linked};
  CHECK_THAT(Runtime(config).plugins().at(1).reason, Catch::Contains("a linked table comes first"));

  const tenon_plugin bad = table_called("no spaces");
  config.linked_plugins.push_back(&bad);
  CHECK_ERROR(Runtime(config), ConfigError, "linked plugin 1: its table is invalid");
}

TEST_CASE("a sealed runtime has only the plugins that it is given, and writes nothing") {
  const TemporaryFolder cache;
  Config config;
  config.cache_dir = cache.path();
  config.plugin_paths = {tiny_file};
  config.sealed = true;
  CHECK(names_in(Runtime(config)) == Strings{"tiny", "reference"});
  CHECK(fs::is_empty(cache.path()));

  config.sealed = false;
  CHECK_THAT(names_in(Runtime(config)), Catch::Contains(Strings{"tiny", "cpu-tbb", "reference"}));
  CHECK_FALSE(fs::is_empty(cache.path()));
}
