// Config::check_interrupt.
#include "support/support.hpp"

namespace tenon::test {
namespace {

struct Stop {};

TEST_CASE("what check_interrupt throws ends a long call, and leaves the runtime usable") {
  bool stops = false;
  Config config = strict("cpu-tbb", {{"threads", GENERATE("1", "2")}}).config();
  config.check_interrupt = [&] {
    if (stops) {
      throw Stop();
    }
  };
  const Runtime runtime(config);
  const Use scope = use(runtime);
  const Tensor x = eye(400) + 1;
  x.synchronize();
  const std::array<std::function<void()>, 3> calls{[&] { matmul(x, x); }, [&] { solve(x, x); },
                                                   [&] { eigh(x); }};
  const std::int64_t in_use = runtime.stats().backends.at("cpu-tbb").bytes_in_use;

  stops = true;
  for (const auto& call : calls) {
    // It is asked only so often.
    const auto repeat = [&] {
      for (int time = 0; time < 5000; ++time) {
        call();
      }
    };
    CHECK_THROWS_AS(repeat(), Stop);
  }
  stops = false;
  CHECK(runtime.stats().backends.at("cpu-tbb").bytes_in_use == in_use);
  CHECK(max_difference(matmul(x, x), eye(400) + 402) == 0);
  CHECK(eigh(x).eigenvalues[-1].item<double>() == Approx(401).epsilon(1e-13));
}

TEST_CASE("an Error from check_interrupt is not taken for the backend's failure") {
  Config config = Config::parse("backend: cpu-tbb\nrouting: {on_fallback: allow}");
  config.check_interrupt = [] { throw ValueError("enough"); };
  const Runtime runtime(config);
  const Use scope = use(runtime);
  const Tensor x = eye(300) + 1;
  const auto repeat = [&] {
    for (int time = 0; time < 5000 && runtime.stats().fallbacks.empty(); ++time) {
      solve(x, x);
    }
  };
  CHECK_THROWS_WITH(repeat(), "enough");
  CHECK(runtime.stats().fallbacks.empty());
}

}  // namespace
}  // namespace tenon::test
