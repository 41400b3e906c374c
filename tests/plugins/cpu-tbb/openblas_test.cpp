// The private copy of OpenBLAS.
#include <dlfcn.h>

#include <atomic>
#include <latch>
#include <thread>

#include "support/support.hpp"

namespace tenon::test {
namespace {

namespace fs = std::filesystem;

const fs::path private_folder = fs::path(TENON_BUILD_DIR) / "lib" / "tenon";

auto thread_count() { return std::distance(fs::directory_iterator("/proc/self/task"), {}); }

TEST_CASE("loading OpenBLAS starts no thread and exports none of its symbols") {
  // A copy, so that its constructors run now, whatever the other tests have loaded.
  const TemporaryFolder folder;
  const fs::path copy = folder.path() / "openblas.so";
  fs::copy_file(private_folder / "cpu-tbb-openblas.so", copy);
  const auto before = thread_count();
  void* library = dlopen(copy.c_str(), RTLD_NOW | RTLD_LOCAL);
  REQUIRE(library != nullptr);
  CHECK(thread_count() <= before);
  CHECK(dlsym(library, "cblas_zgemm") == nullptr);
}

TEST_CASE("without OpenBLAS, cpu-tbb declines what needs it and says why") {
  const TemporaryFolder folder;
  fs::create_directory(folder.path() / "plugins");
  fs::copy(private_folder / "plugins" / "cpu-tbb.so", folder.path() / "plugins");
  Config config = strict("cpu-tbb").config();
  config.plugin_paths = {folder.path() / "plugins"};
  config.builtin_plugin_folder = false;
  const auto scope = use(Runtime(config));
  CHECK(det(eye(3) * 2).item<double>() == 8);
  CHECK(matmul(ones({64, 64}, complex128), ones({64, 64}, complex128))[{0, 0}].item<double>() ==
        64);
  CHECK_ERROR(cholesky(eye(100)), PluginError, "cannot load OpenBLAS");
}

TEST_CASE("many threads may call OpenBLAS at once") {
  const auto scope = use(strict("cpu-tbb", {{"threads", "1"}}));
  constexpr int callers = 200;
  constexpr int n = 64;
  // Its Cholesky factor is a triangle of ones.
  const Tensor a = (minimum(arange(n).reshape({n, 1}), arange(n)) + 1).astype(complex128);
  const auto expected = (arange(n).reshape({n, 1}) >= arange(n)).to_vec<double>();
  a.synchronize();
  std::latch start(callers);
  std::atomic<int> right = 0;
  {
    std::vector<std::jthread> threads(callers);
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] {
        start.arrive_and_wait();
        right += cholesky(a).to_vec<double>() == expected ? 1 : 0;
      });
    }
  }
  CHECK(right == callers);
}

}  // namespace
}  // namespace tenon::test
