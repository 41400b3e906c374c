// Which backend a call goes to, and what is said when that is not the one asked for.
#include "support/watched.hpp"

using namespace tenon;
using namespace tenon::test;
using Catch::Contains;

TEST_CASE("under auto a dropped-in plugin serves its op, and the rest is no fallback") {
  Watched watched("routing: {on_fallback: error}", {"tiny"});
  const Tensor x = array({-1.5, 2.0});
  CHECK(values(abs(x)) == Doubles{1.5, 2});
  CHECK(abs(x).backend_type() == "tiny");
  CHECK((x + 1).backend_type() == "cpu-tbb");
  CHECK(abs(x.astype(float32)).backend_type() == "cpu-tbb");
  CHECK(watched.runtime.stats().fallbacks.empty());
}

TEST_CASE("a plugin that declares no strides gets packed views") {
  Watched watched("backend: tiny\nrouting: {on_fallback: error}", {"tiny"});
  const Tensor x = array({{-1.0, 2.0, -3.0}, {4.0, -5.0, 6.0}});
  CHECK(values(abs(transpose(x))) == Doubles{1, 4, 2, 5, 3, 6});
  const Tensor out = zeros({2, 6});
  abs(x[0], out[{slice(), slice({}, {}, -2)}]);
  CHECK(values(out) == Doubles{0, 3, 0, 2, 0, 1, 0, 3, 0, 2, 0, 1});
}

TEST_CASE("a fallback is counted each time, and warned of once for each op and reason") {
  Watched watched("backend: tiny", {"tiny"});
  const Tensor x = array({1.0, 4.0});
  for (int i = 0; i < 3; ++i) {
    CHECK(values(sqrt(x)) == Doubles{1, 2});
  }
  CHECK(*watched.warnings == Strings{"sqrt fell back to cpu-tbb: tiny has no map kernel"});
  CHECK(watched.stats("cpu-tbb").fallbacks == 3);
  CHECK(watched.runtime.stats().fallbacks.at(0).count == 3);
  CHECK(watched.calls.back().fallback);

  CHECK(abs(counting({13})).backend_type() == "cpu-tbb");
  CHECK_THAT(watched.warnings->back(), Contains("tiny declined: thirteen is unlucky"));
  watched.runtime.reset_stats();
  CHECK(watched.stats("cpu-tbb").calls == 0);
  CHECK(watched.runtime.stats().fallbacks.empty());
}

TEST_CASE("on_fallback allow counts in silence") {
  Watched watched("backend: tiny\nrouting: {on_fallback: allow}", {"tiny"});
  CHECK(values(array({1.0}) + 1) == Doubles{2});
  CHECK(watched.warnings->empty());
  CHECK(watched.stats("cpu-tbb").fallbacks == 1);
}

TEST_CASE("on_fallback error refuses at the call, even one that would be deferred") {
  Watched watched("backend: tiny\nrouting: {on_fallback: error}", {"tiny"});
  CHECK_ERROR(counting({2}) + 1, PluginError, "add: on_fallback is error");
  CHECK_ERROR(counting({100'000}) + 1, PluginError, "tiny has no map kernel");
  CHECK_ERROR(abs(counting({13})), PluginError, "thirteen is unlucky");
  CHECK(watched.calls.empty());
  CHECK(values(abs(array({-2.0}))) == Doubles{2});
}

TEST_CASE("an empty fallback list leaves reference") {
  Watched watched("backend: tiny\nrouting: {fallback_backends: []}", {"tiny"});
  CHECK((array({1.0}) + 1).backend_type() == "reference");
}

TEST_CASE("a known backend that is not installed falls back and names the cause") {
  Config config = Config::parse("backend: cupy");
  config.builtin_plugin_folder = false;
  Strings warnings;
  config.log = [&](LogLevel /*level*/, std::string_view text) { warnings.emplace_back(text); };
  const Runtime runtime(config);
  const auto scope = use(runtime);
  const Tensor y = array({1.0}) * 3;
  CHECK(values(y) == Doubles{3});
  CHECK(y.device() == "cuda:0");
  CHECK(y.backend_type() == "reference");
  CHECK_THAT(warnings.back(), Contains("cuda is unavailable: no such plugin is installed"));
  CHECK_ERROR(y.to_backend("cuda"), PluginError, "cuda is unavailable");
  CHECK_ERROR(y.to_backend("cudda"), ConfigError, "cuda");
}

TEST_CASE("reference is a fallback only when nobody asked for it") {
  Config config;
  config.builtin_plugin_folder = false;
  config.on_fallback = FallbackPolicy::error;
  const Runtime runtime(config);
  const auto scope = use(runtime);
  CHECK_ERROR(array({1}) + 1, PluginError, "it would fall back to reference");
  CHECK((array({1}).to_backend("reference") + 1).item<int>() == 2);
}

TEST_CASE("the first rule that applies picks the backend") {
  Watched watched("backend: remote\nrouting: {operations: {sqrt: reference, fft: cpu}}",
                  {"remote"});
  const Tensor x = array({1.0, 4.0});
  CHECK(exp(x).backend_type() == "remote");
  CHECK(sqrt(x).backend_type() == "reference");
  CHECK(irfft(x).backend_type() == "cpu-tbb");
  {
    const auto scope = use("numpy");
    CHECK(sqrt(x).backend_type() == "cpu-tbb");
    const Tensor tied = x.to_backend("remote:1");
    CHECK(sqrt(tied + x).backend_type() == "remote");
    CHECK(sqrt(tied + x).device() == "remote:1");
    CHECK(sqrt(tied.to_backend("auto")).backend_type() == "cpu-tbb");
    CHECK(watched.runtime.backend("reference").abs(tied).backend_type() == "reference");
  }
  CHECK(exp(x).backend_type() == "remote");
  CHECK(watched.runtime.stats().fallbacks.empty());
}

TEST_CASE("the parts of a composed function go where routing.operations sends it") {
  Watched watched("routing: {operations: {var: reference}}");
  CHECK(var(array({1.0, 3.0})).item<double>() == 1);
  CHECK(watched.stats("cpu-tbb").calls == 0);
  CHECK(watched.calls.front().ops == Strings{"sum in var"});
}

TEST_CASE("BackendBase's own kernels are called where a plugin has them") {
  Watched watched("backend: protocol\nrouting: {on_fallback: error}", {"protocol"});
  const Tensor x = counting({2, 3});
  CHECK(values(mean(transpose(x), 1)) == Doubles{1.5, 2.5, 3.5});
  CHECK(values(sum(x, 1)) == Doubles{3, 12});
  CHECK(values(concatenate({x, x[{slice(), slice(0, 0)}], x[{slice(), slice(2, {})}]}, 1)) ==
        Doubles{0, 1, 2, 2, 3, 4, 5, 5});
  CHECK(values(stack({x[0], x[1]}, 1)) == Doubles{0, 3, 1, 4, 2, 5});
  CHECK(values(fftfreq(4, 0.5)) == Doubles{0, 0.5, -1, -0.5});
  CHECK(values(flip(x).copy()) == Doubles{5, 4, 3, 2, 1, 0});
  for (const char* slot : {"mean", "reduce", "concatenate", "stack", "fftfreq", "copy"}) {
    CHECK(std::ranges::count(watched.calls, slot, &CallRecord::slot) == 1);
  }
  CHECK_ERROR(max(x), PluginError, "only sums");
}

TEST_CASE("a missing kernel is lowered onto the same backend before any fallback") {
  Watched watched("backend: remote\nrouting: {on_fallback: error}", {"remote"});
  const Tensor a = array({{2.0, 0.0}, {0.0, 4.0}});
  CHECK(values(einsum("ij,kj->ik", a, a)) == Doubles{4, 0, 0, 16});
  CHECK(watched.ran() == Strings{"remote matmul"});
  CHECK(values(inv(a)) == Doubles{0.5, 0, 0, 0.25});
  CHECK(watched.ran() == Strings{"remote solve"});
  CHECK(mean(a).item<double>() == 1.5);
  CHECK(values(stack({a[0], a[1]}, 1)) == Doubles{2, 0, 0, 4});
  CHECK(values(fftfreq(3, 1.0 / 3)) == Doubles{0, 1, -1});
}

TEST_CASE("a plugin is asked once about each kind of call") {
  Watched watched("backend: remote", {"remote"});
  for (int i = 0; i < 5; ++i) {
    CHECK(rfft(counting({8})).backend_type() == "remote");
    CHECK(rfft(counting({9})).backend_type() == "cpu-tbb");
  }
  CHECK(watched.logged("remote: supports") == 2);
  CHECK(*watched.warnings == Strings{"rfft fell back to cpu-tbb: remote declined: odd length"});
}

TEST_CASE("a failed kernel is retried elsewhere, unless that is forbidden") {
  const std::string failing = "backend: {remote: {fail: matmul, status: 3}}\n";
  {
    Watched watched(failing, {"remote"});
    const Tensor a = counting({2, 2});
    const Tensor product = matmul(a, a);
    CHECK(values(product) == Doubles{2, 3, 6, 11});
    CHECK(product.device() == "remote:0");
    CHECK_THAT(watched.warnings->at(0), Contains("out of memory: injected"));
    matmul(a, transpose(a), product);
    CHECK(values(product) == Doubles{1, 3, 3, 13});
  }
  {
    Watched watched("backend: {remote: {fail: map, status: 2}}", {"remote"});
    Tensor x = counting({2});
    CHECK(values(concatenate({x, x})) == Doubles{0, 1, 0, 1});
    CHECK(values(eye(2)) == Doubles{1, 0, 0, 1});
    CHECK(values(fft(x, {.n = 4})) == Doubles{1, 0, -1, 0});
    x += 1;
    CHECK(values(x) == Doubles{1, 2});
  }
  {
    Watched watched("backend: {remote: {memory_limit: 1KiB}}", {"remote"});
    Tensor x = counting({1000});
    x += 1;
    CHECK(values(x).back() == 1000);
  }
  Watched watched(failing + "routing: {on_fallback: error}", {"remote"});
  CHECK_ERROR(matmul(counting({2, 2}), counting({2, 2})), OutOfMemoryError, "matmul: remote");
}

TEST_CASE("each status has its own error") {
  const auto [status, kind] = GENERATE(std::pair{TENON_FAILED, ErrorKind::plugin},
                                       std::pair{TENON_DEVICE_LOST, ErrorKind::device_lost});
  Watched watched("backend: {remote: {fail: fft, status: " + std::to_string(status) +
                      "}}\nrouting: {on_fallback: error}",
                  {"remote"});
  CHECK(attempt([] { return rfft(counting({4})); }).error().kind() == kind);
}
