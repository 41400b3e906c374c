// Devices with memory of their own: what moves, when, and in what layout.
#include "support/watched.hpp"

using namespace tenon;
using namespace tenon::test;

namespace {

std::string remote_declaring(const std::string& json) {
  return "backend: {remote: {declare: '" + json + "'}}\nrouting: {on_fallback: error}";
}

}  // namespace

TEST_CASE("tensors stay on their device between calls") {
  Watched watched("backend: remote", {"remote"});
  const Tensor x = counting({4, 4});
  Tensor y = x;
  for (int i = 0; i < 20; ++i) {
    y = matmul(y - y, x) + x;
  }
  y.synchronize();
  CHECK(watched.logged("remote: synchronize") == 1);
  CHECK(watched.stats("remote").transfers == 1);
  CHECK(values(y) == values(x));
  CHECK(watched.stats("remote").transferred_bytes == 2 * 16 * 8);
}

TEST_CASE("a run of fallbacks makes no round trip, and keeps the device that was asked for") {
  Watched watched("backend: remote", {"remote"});
  const Tensor y = cumsum(sort(cumsum(counting({3}) + 1), -1, true));
  CHECK(values(y) == Doubles{6, 9, 10});
  CHECK(y.device() == "remote:0");
  CHECK(y.backend_type() == "cpu-tbb");
  CHECK(watched.stats("remote").transfers == 2);
}

TEST_CASE("a write on one device is seen on every other") {
  Watched watched("", {"remote"});
  const Tensor x = counting({4});
  const Tensor first = x.to_backend("remote");
  const Tensor second = x.to_backend("remote:1");
  CHECK(values(second + 0) == Doubles{0, 1, 2, 3});
  first[slice(2, {})] += 10;
  watched.runtime.reset_stats();
  (second + 0).synchronize();
  CHECK(watched.stats("remote").transfers == 1);
  CHECK(values(second + 0) == Doubles{0, 1, 12, 13});
  x.set({0}, -1);
  CHECK(values(first + second) == Doubles{-2, 2, 24, 26});
}

TEST_CASE("a device's copy of the caller's memory is never reused, and writes come back at once") {
  Watched watched("backend: remote\nrouting: {on_fallback: error}", {"remote"});
  Doubles memory{1, 2};
  Tensor x = asarray(memory.data(), {2});
  const Tensor before = x * 2;
  memory[0] = 5;
  CHECK(values(x * 2) == Doubles{10, 4});
  CHECK(values(before) == Doubles{2, 4});
  x[slice(1, {})] += 1;
  CHECK(memory == Doubles{5, 3});

  const Tensor y = x + 1;
  poke(y, 1, 0);
  CHECK(values(y * 2) == Doubles{12, 0});
}

TEST_CASE("the host repacks to the layout that a device declares") {
  const std::string json =
      GENERATE(R"("strided": false)", R"("alignment": 256)", R"("max_buffer_bytes": 64)");
  Watched watched(remote_declaring(json), {"remote"});
  const Tensor x = counting({3, 4});
  const Tensor corner = x[{slice(1, {}), slice(1, {}, 2)}];
  CHECK(values(corner + x[0][slice(0, 2)]) == Doubles{5, 8, 9, 12});
  CHECK(values(matmul(transpose(corner), corner)) == Doubles{106, 134, 134, 170});
  multiply(corner, -1, corner);
  put(corner, array({1}), 0, 0);
  CHECK(values(x) == Doubles{0, 1, 2, 3, 4, -5, 6, -7, 8, 0, 10, 0});
}

TEST_CASE("a device is sent nothing that it has not declared") {
  Watched watched(remote_declaring(R"("dtypes": ["float32"], "max_buffer_bytes": 64, )"
                                   R"("slots": {"fft": []}, "map": {"ops": ["add"]})"),
                  {"remote"});
  const Tensor x = array({1, 2}, float32);
  CHECK(values(x + x) == Doubles{2, 4});
  CHECK_ERROR(x * x, PluginError, "remote has no multiply for float32");
  CHECK_ERROR(counting({2}) + 1, PluginError, "remote does not take float64 in map");
  CHECK_ERROR(rfft(x), PluginError, "remote does not take float32 in fft");
  CHECK_ERROR(sum(x), PluginError, "remote cannot end a program with sum");
  CHECK_ERROR(from_vec(std::vector<float>(17)) + 1, PluginError, "no buffer over 64 bytes");
}

TEST_CASE("a chain is split into programs that the device takes") {
  const std::string yaml =
      GENERATE(remote_declaring(R"("map": {"ops": ["add", "multiply"], "max_instructions": 5})"),
               std::string("backend: {remote: {shy: yes}}\nrouting: {on_fallback: error}"));
  Watched watched(yaml, {"remote"});
  Tensor y = counting({2});
  for (int i = 0; i < 10; ++i) {
    y = y * 2 + 1;
  }
  CHECK(values(y) == Doubles{1023, 2047});
  CHECK(watched.calls.size() >= 10);
}

TEST_CASE("invalid capabilities reject a plugin, and the rest works") {
  const std::string json =
      GENERATE("oops", R"("dtypes": 3)", R"("alignment": 3)", R"("map": {"max_inputs": 0})");
  Watched watched("backend: {remote: {declare: '" + json + "'}}", {"remote"});
  CHECK(values(counting({2}) + 1) == Doubles{1, 2});
  const auto plugins = watched.runtime.plugins();
  const auto remote = std::ranges::find(plugins, "remote", &PluginInfo::name);
  CHECK(remote->status == PluginStatus::rejected);
  CHECK_THAT(remote->reason, Catch::Contains("invalid capabilities"));
}

TEST_CASE("a view's version changes exactly when its storage may have") {
  Watched watched("backend: remote", {"remote"});
  Tensor weights = counting({2, 2});
  const auto version = [&] {
    matmul(counting({2, 2}), weights).synchronize();
    return *std::find_if(
        watched.debug->rbegin(), watched.debug->rend(),
        [](const std::string& line) { return line.starts_with("remote: version"); });
  };
  const std::string first = version();
  CHECK(version() == first);
  weights += 1;
  CHECK(version() != first);
  const HostAccess loan = weights.access();
  CHECK(version() == "remote: version 0");
}

TEST_CASE("a tensor keeps its runtime, whose last act is to close a device with no buffers left") {
  Tensor survivor;
  std::shared_ptr<Strings> log;
  {
    Watched watched("backend: remote", {"remote"});
    survivor = matmul(counting({2, 2}), counting({2, 2})) + 1;
    log = watched.debug;
  }
  CHECK(values(survivor * 2) == Doubles{6, 8, 14, 24});
  survivor = Tensor();
  CHECK(log->back() == "remote: close");
  CHECK(std::ranges::count(*log, "remote: allocate") ==
        std::ranges::count(*log, "remote: release"));
}
