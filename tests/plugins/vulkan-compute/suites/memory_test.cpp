// The pool, staging, and running out of memory or losing the device.
#include <numeric>

#include "vulkan.hpp"

using namespace tenon;
using namespace tenon::test;

namespace {

constexpr std::int64_t mebibyte = 1 << 20;

/// On the device, and with no other copy.
Tensor filled(std::int64_t mebibytes, float value) {
  Tensor x = full({mebibytes * mebibyte / 4}, value, float32);
  x.synchronize();
  return x;
}

}  // namespace

TEST_CASE("many tensors share one allocation, and their memory joins up again") {
  const Vulkan vulkan;
  std::vector<Tensor> tensors{filled(1, 0)};
  const std::int64_t allocations = vulkan.stats().system_allocations;
  for (int n = 1; n < 60; ++n) {
    tensors.push_back(filled(1, n));
  }
  CHECK(sum(stack(std::vector{tensors[7][slice(0, 2)], tensors[59][slice(0, 2)]})).item<float>() ==
        132);
  for (const int first : {0, 1}) {
    for (std::size_t n = first; n < tensors.size(); n += 2) {
      tensors[n] = Tensor();
    }
  }
  CHECK(vulkan.stats().bytes_in_use == 0);
  filled(63, 1);
  CHECK(vulkan.stats().system_allocations == allocations);
  vulkan.runtime.empty_cache();
  CHECK(vulkan.stats().bytes_pooled == 0);
}

TEST_CASE("staging carries more than its buffers hold, both ways") {
  const Vulkan vulkan({.is_discrete = true});
  CHECK_THAT(vulkan.runtime.backend().capabilities().json, Catch::Contains(R"("staging":true)"));
  std::vector<std::int32_t> values((40 * mebibyte / 4) + 3);
  std::iota(values.begin(), values.end(), 0);
  const Tensor next = from_vec(values) + 1;
  std::iota(values.begin(), values.end(), 1);
  const bool agrees = next.to_vec<std::int32_t>() == values;
  CHECK(agrees);
}

TEST_CASE("when memory is short the pool is emptied first, and only then is it an error") {
  // The queue's staging takes 24 MiB, which memory_limit leaves out.
  const std::string limit = GENERATE("memory_limit", "capacity", "budget");
  CAPTURE(limit);
  const Vulkan vulkan({.capacity = limit == "capacity" ? 124 * mebibyte : UINT64_MAX,
                       .budget = limit == "budget" ? std::uint64_t{124} * mebibyte : 0},
                      {{"memory_limit", limit == "memory_limit" ? "100MiB" : "1GiB"}});
  filled(70, 1);
  CHECK(vulkan.stats().bytes_pooled >= 70 * mebibyte);
  CHECK(max(filled(90, 2)).item<float>() == 2);
  CHECK_ERROR(filled(101, 3), OutOfMemoryError, "vulkan-compute is out of memory");
  CHECK(max(filled(10, 4)).item<float>() == 4);
  CHECK(posing::pose().most_allocated <= 124 * mebibyte);
  CHECK((posing::pose().refused_allocations > 0) == (limit == "capacity"));
}

TEST_CASE("the rest of a large block serves a small tensor when nothing else can") {
  const Vulkan vulkan({}, {{"memory_limit", "20MiB"}});
  filled(20, 1);
  const Tensor most = filled(12, 2);
  CHECK(max(filled(6, 3) + most[0]).item<float>() == 5);
}

TEST_CASE("an update that stops half way is reported, and not repeated") {
  const Vulkan vulkan({.drops_dispatches = true}, {{"allow_flush_denormals", "true"}});
  const Tensor x = empty({4'000'000}, complex128);
  x.assign(1);
  x.synchronize();
  posing::pose().batches_until_full = 1;
  const auto divide = [y = x]() mutable { (y /= std::complex(1.0, 2.0)).synchronize(); };
  CHECK_ERROR(std::function(divide)(), DeviceLostError, "VK_ERROR_OUT_OF_DEVICE_MEMORY");
  vulkan.errors->clear();
}

TEST_CASE("a lost device reports that for what it held, and frees everything") {
  {
    const Vulkan vulkan({.is_discrete = true}, {{"validate", "false"}});
    const Tensor x = cumsum(arange(5), 0);
    posing::pose().is_lost = true;
    CHECK_ERROR(x.to_vec<int>(), DeviceLostError, "VK_ERROR_DEVICE_LOST");
    posing::pose().is_lost = false;
    CHECK_ERROR(x.to_vec<int>(), DeviceLostError, "");
  }
  CHECK(posing::pose().allocated == 0);
}
