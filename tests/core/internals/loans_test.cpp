// A device's memory in the hands of outsiders.
#include "doubles/posing.hpp"
#include "fusion/deferred.hpp"

using namespace tenon;
using namespace tenon::test;

namespace {

core::Device& device_called(const Stage& stage, const std::string& name) {
  return *core::Internal::device(stage.runtime.backend(name));
}

std::shared_ptr<void> lend_on(const Stage& stage, const std::string& name, const Tensor& x) {
  return core::lend(core::data(x).storage, device_called(stage, name));
}

/// A tensor over `memory`, which stands for memory on the device.
Tensor adopt(const Stage& stage, std::span<double> memory, std::function<void()> release = {}) {
  core::Device& device = device_called(stage, "gpu");
  core::View view =
      core::new_view("asarray", core::Internal::host(stage.runtime).shared_from_this(),
                     {std::ssize(memory)}, float64);
  view.storage->origin = &device;
  view.storage->adopt(
      &device,
      core::Buffer::from_native(device, memory.data(), view.storage->bytes(), std::move(release)));
  view.storage->lend(&device);
  return core::Internal::tensor(std::move(view), {});
}

}  // namespace

TEST_CASE("a device's lent copy is never read late, and no other copy of it is reused") {
  const Stage stage("backend: gpu");
  const Tensor x = counting({3}) + 1;
  const Tensor before = x * 2;
  const auto loan = lend_on(stage, "gpu", x);
  double* memory = posed_memory(loan.get());
  CHECK(Doubles(memory, memory + 3) == Doubles{1, 2, 3});
  for (const char* place : {"gpu", "gpu:1", "cpu", "gpu:1", "cpu"}) {
    const double old = memory[0];
    const Tensor during = x.to_backend(place) * 2;
    memory[0] += 10;
    CHECK(values(during) == Doubles{2 * old, 4, 6});
    CHECK(values(x) == Doubles{old + 10, 2, 3});
  }
  CHECK(values(before) == Doubles{2, 4, 6});
}

TEST_CASE("a write anywhere reaches a device's lent copy at once, and outlasts the loan") {
  const Stage stage("backend: gpu");
  const Tensor x = counting({4});
  const Tensor there = x.to_backend(GENERATE("gpu", "gpu:1", "cpu"));
  {
    const auto loan = lend_on(stage, "gpu", x);
    double* memory = posed_memory(loan.get());
    memory[0] = 7;
    add(there, 1, there);
    there[slice(1, {}, 2)].assign(0);
    CHECK(Doubles(memory, memory + 4) == Doubles{8, 0, 3, 0});
    there.assign(5);
    CHECK(Doubles(memory, memory + 4) == Doubles(4, 5));
    memory[3] = 6;
  }
  stage.runtime.reset_stats();
  CHECK(values(x) == Doubles{5, 5, 5, 6});
  CHECK(values(x) == Doubles{5, 5, 5, 6});
  CHECK(stage.stats().transfers == 1);
}

TEST_CASE("a device's lent copy is not evicted") {
  const Stage stage("backend: gpu", {{.capacity = 2000}});
  const Tensor x = counting({100});
  auto loan = lend_on(stage, "gpu", x);
  CHECK(cumsum(counting({100})).backend_type() == "cpu-tbb");
  CHECK(posed_memory(loan.get())[99] == 99);
  loan.reset();
  CHECK(cumsum(counting({100})).backend_type() == "gpu");
  CHECK(values(x).back() == 99);
}

TEST_CASE("adopted device memory is used where it is, and given back with its last tensor") {
  const Stage stage("backend: gpu");
  Doubles memory{1, 2, 3, 4};
  int releases = 0;
  {
    const Tensor x = adopt(stage, memory, [&] { ++releases; });
    multiply(x, 2, x);
    CHECK(memory == Doubles{2, 4, 6, 8});
    CHECK(stage.stats().transfers == 0);
    adopt(stage, std::span(memory).subspan(1)).assign(x[slice(0, 3)]);
    CHECK(memory == Doubles{2, 2, 4, 6});
    CHECK(stage.stats().calls == 3);  // The overlap is seen, and goes by way of a copy.
    CHECK(releases == 0);
  }
  CHECK(releases == 1);
}

TEST_CASE("the host may look at, and change, a tensor whose home is a device") {
  const Stage stage("backend: gpu");
  Doubles memory{1, 2, 3};
  const Tensor x = adopt(stage, memory);
  {
    const HostAccess look = x.access();
    double* seen = look.data<double>();
    memory[0] = 10;
    seen[2] = 30;
    CHECK(values(x + 0) == Doubles{10, 2, 30});
    add(x, 1, x);
    CHECK(Doubles(seen, seen + 3) == Doubles{11, 3, 31});
    seen[1] = 0;
    memory[0] = 12;
  }
  CHECK(memory == Doubles{12, 0, 31});
  CHECK(to_string(x) == "[12.  0. 31.]");
}

TEST_CASE("memory that is shared in one place cannot be shared on a device elsewhere") {
  const Stage stage;
  Doubles memory{1, 2};
  CHECK_ERROR(lend_on(stage, "gpu", asarray(memory.data(), {2})), ValueError, "on the host");
  CHECK_ERROR(lend_on(stage, "gpu:1", adopt(stage, memory)), ValueError, "shared on gpu:0");
  CHECK_NOTHROW(lend_on(stage, "gpu", adopt(stage, memory)));
  CHECK_NOTHROW(lend_on(stage, "gpu", zeros({0})));
}

TEST_CASE("a write that fails away from a device's lent copy leaves it whole, and is done again") {
  Stage stage("backend: gpu", {{}, {.name = "other", .has_own_memory = GENERATE(false, true)}});
  Doubles memory{1, 2};
  const Tensor x = adopt(stage, memory).to_backend("other");
  stage.poses[1].fail_next(Site::kernel);
  add(x, 1, x);
  CHECK(memory == Doubles{2, 3});
}
