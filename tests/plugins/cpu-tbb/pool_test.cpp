#include <cstdint>

#include "support/support.hpp"

namespace tenon::test {
namespace {

constexpr std::int64_t mebibyte = 1 << 20;

BackendStats usage(const Runtime& runtime) { return runtime.stats().backends.at("cpu-tbb"); }

Tensor allocate(std::int64_t bytes) {
  Tensor block = empty({bytes}, uint8);
  block.synchronize();
  return block;
}

TEST_CASE("a released block serves the next request of about its size") {
  const Runtime runtime = strict("cpu-tbb");
  const Use scope = use(runtime);
  allocate(4 * mebibyte);
  CHECK(usage(runtime).bytes_pooled == 4 * mebibyte);
  {
    const Tensor held = allocate((4 * mebibyte) - 1000);
    CHECK(usage(runtime).bytes_pooled == 0);
    CHECK(usage(runtime).bytes_in_use == 4 * mebibyte);
  }
  runtime.empty_cache();
  CHECK(usage(runtime).bytes_pooled == 0);
  CHECK(usage(runtime).bytes_peak == 4 * mebibyte);
}

TEST_CASE("the pool is bounded even without a limit") {
  const Runtime runtime = strict("cpu-tbb");
  const Use scope = use(runtime);
  for (std::int64_t size = 32; size <= 256; size += 8) {
    allocate(size * mebibyte);
  }
  CHECK(usage(runtime).bytes_pooled > 0);
  CHECK(usage(runtime).bytes_pooled <= 1024 * mebibyte);
}

TEST_CASE("memory_limit counts pooled blocks, which give way") {
  const Runtime runtime = strict("cpu-tbb", {{"memory_limit", "8MiB"}});
  const Use scope = use(runtime);
  allocate(5 * mebibyte);
  const Tensor held = allocate(6 * mebibyte);
  CHECK(usage(runtime).bytes_pooled == 0);
  CHECK_ERROR(allocate(3 * mebibyte), OutOfMemoryError, "3145728 bytes");
  CHECK_ERROR(allocate(3 * mebibyte), OutOfMemoryError, "memory_limit is 8388608 bytes");
  CHECK(allocate(2 * mebibyte).numel() == 2 * mebibyte);
}

TEST_CASE("a block larger than the machine's memory is refused") {
  const Use scope = use(strict("cpu-tbb"));
  CHECK_ERROR(allocate(std::int64_t{1} << 46), OutOfMemoryError, "70368744177664 bytes");
}

}  // namespace
}  // namespace tenon::test
