#include "support/watched.hpp"

using namespace tenon;
using namespace tenon::test;
using namespace std::complex_literals;
using Catch::Contains;

TEST_CASE("every BackendBase method runs on the backend that it is called on") {
  const std::string name = GENERATE("cpu-tbb", "reference");
  Watched watched("backend: tiny\nrouting: {on_fallback: error}", {"tiny"});
  const Backend backend = watched.runtime.backend(name);
  CHECK(backend.backend_name() == name);
  CHECK(backend.device() == "cpu");

  const Tensor a = backend.array({{4.0, 2.0}, {2.0, 10.0}});
  CHECK(values(backend.cholesky(a)) == Doubles{2, 0, 1, 3});
  CHECK(values(backend.einsum("ij,j", a, backend.array(Doubles{1, -1}))) == Doubles{2, -8});
  CHECK(backend.concatenate({a, a}).shape() == Shape{2, 4});
  CHECK(backend.stack({a, a, a}).shape() == Shape{3, 2, 2});
  CHECK(values(backend.mean(a, 0)) == Doubles{3, 6});
  CHECK(values(backend.zeros({2}) + 1) == Doubles{1, 1});
  CHECK(backend.empty({3}, int8).dtype() == int8);
  CHECK(backend.empty_like(a).shape() == a.shape());

  const Tensor z = backend.array({3.0 + 4i, -2i});
  CHECK(values(backend.real(z)) == Doubles{3, 0});
  CHECK(values(backend.imag(z)) == Doubles{4, -2});
  CHECK(values(backend.abs(z)) == Doubles{5, 2});
  CHECK(backend.fft(z, -1, FftNorm::forward).to_vec<std::complex<double>>() ==
        std::vector{1.5 + 1i, 1.5 + 3i});
  CHECK(values(backend.fftfreq(4)) == Doubles{0, 0.25, -0.5, -0.25});

  std::vector<Generator> generators = backend.spawn_rngs(7, 3);
  Generator second = generators[1];
  CHECK(identical(backend.randn(generators, {3, 5})[1], backend.randn(second, {5})));
  CHECK(backend.rng(7).state().key[0] == rng(7).state().key[0]);
  CHECK(backend.rng().state().key[0] != backend.rng().state().key[0]);

  CHECK(watched.stats(name).calls == std::ssize(watched.calls));
  CHECK(backend.to_device(a).backend_type() == name);
}

TEST_CASE("array and copy copy; asarray does not") {
  Watched watched;
  const Backend backend = watched.runtime.backend();
  Doubles memory{1, 2};
  const Tensor adopted = backend.asarray(memory.data(), {2});
  const Tensor same = backend.asarray(adopted);
  const std::array copies{backend.array(adopted), backend.copy(adopted),
                          backend.asarray(adopted, float32)};
  memory[0] = 9;
  CHECK(values(same) == Doubles{9, 2});
  for (const Tensor& copy : copies) {
    CHECK(values(copy) == Doubles{1, 2});
  }
}

TEST_CASE("to_device moves between devices") {
  Watched watched("", {"remote"});
  const Backend backend = watched.runtime.backend("remote");
  const Tensor x = backend.to_device(counting({2}));
  CHECK(x.device() == "remote:0");
  CHECK((backend.to_device(x, "remote:1") + 1).device() == "remote:1");
  CHECK((backend.to_device(x, "cpu") + 1).backend_type() == "cpu-tbb");
  CHECK_ERROR(backend.to_device(x, "remote:2"), PluginError, "there is no device 2");
}

TEST_CASE("capabilities have BackendBase's keys even if the plugin gives none") {
  Watched watched("", {"tiny"});
  const Capabilities tiny = watched.runtime.backend("TINY").capabilities();
  CHECK(tiny.dtypes == std::vector{float64});
  CHECK_FALSE(tiny.optimized_contractions);
  for (const char* key : {"device", "optimized_contractions", "supports_complex_view",
                          "real_imag_split", "stack", "to_device"}) {
    CHECK_THAT(tiny.json, Contains('"' + std::string(key) + "\":"));
  }
  CHECK(watched.runtime.backend("cpu").capabilities().optimized_contractions);
}

TEST_CASE("the plugin list says why a backend is unusable") {
  Watched watched("backend: {remote: {absent: yes}}", {"remote"});
  const std::vector<PluginInfo> plugins = watched.runtime.plugins();
  CHECK(plugins.front().status == PluginStatus::unavailable);
  CHECK(plugins.front().reason == "no driver");
  CHECK(plugins.back().name == "reference");
  CHECK_ERROR(watched.runtime.backend("remote"), PluginError, "no driver");
}

TEST_CASE("a param that the plugin refuses is a configuration error") {
  Watched watched("backend: {cpu-tbb: {isa: mmx}}");
  CHECK_ERROR(ones({2}), ConfigError, "got 'mmx'");
}

TEST_CASE("tensors of two runtimes do not mix") {
  const Runtime first = strict("cpu-tbb");
  const Runtime second = strict("reference");
  const Tensor x = first.backend().zeros({2});
  const Tensor y = second.backend().zeros({2});
  CHECK(x.runtime() == first);
  CHECK_ERROR(x + y, ValueError, "add: expected tensors of one runtime");
  CHECK_ERROR(second.backend().abs(x), ValueError, "one runtime");
  CHECK_ERROR(stack({x, y}), ValueError, "one runtime");
  CHECK(imag(y).runtime() == second);
  CHECK(inv(second.backend().array({{2.0}})).runtime() == second);
}

TEST_CASE("free functions use the default runtime") {
  const Runtime runtime = strict("reference");
  set_default_runtime(runtime);
  CHECK(default_runtime() == runtime);
  CHECK(ones({2}).backend_type() == "reference");
}

TEST_CASE("a default runtime that was replaced ends with its last tensor") {
  const Runtime before = default_runtime();
  auto witness = std::make_shared<int>();
  const std::weak_ptr<int> alive = witness;
  set_default_runtime(strict("reference"));
  default_runtime().observe([held = std::move(witness)](const CallRecord&) {});
  Tensor last = (ones({2}) + 1) * 2;
  set_default_runtime(before);
  CHECK_FALSE(alive.expired());
  last = Tensor();
  CHECK(alive.expired());
}
