// The ends of runtimes and of programs.
#include <chrono>
#include <thread>

#include "footprint.hpp"

namespace tenon::test {
namespace {

/// Leaves work undone, and a tensor to be the runtime's last owner.
bool use_once(const std::string& backend) {
  Tensor survivor;
  {
    const Use scope = use(strict(backend));
    const Tensor x = ones({160, 160}, float32);
    const Tensor unread = fft(x) * 2;
    survivor = matmul(x, x) + 1;
  }
  return survivor[{1, 2}].item<float>() == 161 && survivor.backend_type() == backend;
}

void come_and_go(const std::string& backend) {
  const auto right_of = [&](int count) {
    int right = 0;
    for (int k = 0; k < count; ++k) {
      right += use_once(backend) ? 1 : 0;
    }
    return right;
  };
  REQUIRE(right_of(100) == 100);
  const Footprint before;
  REQUIRE(right_of(900) == 900);
  // A helper that was called for a runtime keeps a part of it, until it gets a core and leaves.
  constexpr std::int64_t slack = 64 << 10;
  for (int wait = 0; wait < 2000 && check::heap_bytes() - before.heap >= slack; ++wait) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  Footprint().check_is_flat_since(before, slack);
}

void exit_while_busy(const std::string& backend, int times) {
  const std::string way = GENERATE("return", "thread");
  CAPTURE(backend, way);
  for (int time = 0; time < times; ++time) {
    std::string output;
    const std::string ending =
        check::run_program({TENON_BUILD_DIR "/tests/busy_exit", backend, way},
                           [&](const std::string& line) { output += line; });
    REQUIRE_THAT(ending, Catch::Equals(""));
    REQUIRE(output == "busy on " + backend);
  }
}

TEST_CASE("a thousand runtimes leave no memory, thread or descriptor behind") {
  come_and_go("cpu-tbb");
}

TEST_CASE("a thousand Vulkan devices leave nothing behind", "[.vulkan]") {
  come_and_go("vulkan-compute");
}

// A GPU's driver ends at exit, so threads that use one have to be joined first.
TEST_CASE("a program exits cleanly while its threads compute on the CPU") {
  exit_while_busy(GENERATE("cpu-tbb", "reference"), 5);
}

}  // namespace
}  // namespace tenon::test
