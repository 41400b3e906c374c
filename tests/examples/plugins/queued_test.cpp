// The host on a device that runs behind it.
#include <cmath>
#include <future>
#include <random>

#include "examples.hpp"

using namespace tenon;
using namespace tenon::test;

namespace {

/// Stops the device's thread at its first kernel, in the log callback, until it is opened.
class Gate {
 public:
  void open() { opening_.reset(); }
  [[nodiscard]] std::shared_future<void> opened() const { return opened_; }

 private:
  std::optional<std::promise<void>> opening_{std::in_place};
  std::shared_future<void> opened_ = opening_->get_future();
};

/// A runtime on `queued`, made current, whose kernels wait until `gate` is opened.
struct Held {
  explicit Held(Config config = example_config("queued")) : runtime(with_gate(std::move(config))) {}
  ~Held() { gate.open(); }

  Config with_gate(Config config) const {
    config.log = [opened = gate.opened()](LogLevel /*level*/, std::string_view message) {
      if (message.starts_with("queued: starting")) {
        opened.wait();
      }
    };
    return config;
  }
  [[nodiscard]] BackendStats stats() const { return runtime.stats().backends.at("queued"); }

  Gate gate;
  Runtime runtime;
  Use scope = use(runtime);
};

/// Reads, writes, views and moves among `places`, drawn from `seed`. All of it is exact.
std::vector<Doubles> shuffle_work(unsigned seed, const Strings& places) {
  std::mt19937 random(seed);
  Doubles lent(16, 1.0);
  std::vector<Tensor> pool{asarray(lent.data(), {4, 4}), counting({4, 4}), counting({4, 4})};
  std::vector<Doubles> seen;
  for (int step = 0; step < 60; ++step) {
    const std::string& place = places[random() % places.size()];
    Tensor a = pool[random() % pool.size()].to_backend(place);
    const Tensor b = pool[random() % pool.size()].to_backend(place);
    Tensor& result = pool[1 + (random() % 2)];
    switch (random() % 9) {
      case 0:
        result = abs(a - transpose(b)) * 2 + 1;
        break;
      case 1:
        result =
            matmul(a, from_vec(Doubles{0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, -1, 1, 0, 0, 0}, {4, 4}));
        break;
      case 2:
        a -= b[slice({}, {}, -1)];
        break;
      case 3:
        a[slice(1, {})] += b[slice(0, 3)];
        break;
      case 4:
        result = a - sum(b, 0);
        break;
      case 5:
        result = concatenate({a[slice(2, {})], b[slice(0, 2)]});
        break;
      case 6:
        poke(a, 0, step);
        break;
      case 7:
        lent[random() % lent.size()] = step;
        break;
      default:
        seen.push_back(values(a));
    }
  }
  seen.insert(seen.end(), {lent, values(pool[1]), values(pool[2])});
  return seen;
}

}  // namespace

TEST_CASE("calls return before their work is done, and their arguments may then be gone") {
  Held held;
  Doubles memory{1, 2, 3, 4};
  Tensor y = asarray(memory.data(), {2, 2}) * 1;
  for (int i = 0; i < 10; ++i) {
    y = matmul(transpose(y + i), from_vec(Doubles{1, 0, 0, 1}, {2, 2}));
  }
  memory.assign(4, -1);
  CHECK(held.stats().calls == 21);
  // Nearly all of these have been released: 11 uploads and 21 results, of 32 bytes each.
  CHECK(held.stats().bytes_in_use == (11 + 21) * 32);

  held.gate.open();
  CHECK(values(y) == Doubles{46, 47, 48, 49});
  CHECK(held.stats().bytes_in_use == 32);
}

TEST_CASE("queued runs each op that it declares, on any layout, and no other") {
  const Runtime runtime(example_config("queued"));
  const auto scope = use(runtime);
  const Tensor x = transpose(counting({2, 3}))[slice({}, {}, -1)];
  CHECK(values(sqrt(abs(-(x * x))) / 2 - 1) == Doubles{0, 1.5, -0.5, 1, -1, 0.5});
  CHECK(values(sum(x + 1, 0)) == Doubles{6, 15});
  CHECK(values(mean(x, 1)) == Doubles{3.5, 2.5, 1.5});
  CHECK(values(einsum("ij,ik->jk", x, x)) == Doubles{5, 14, 14, 50});
  CHECK(values(sum(full({300, 7}, 0.5))) == Doubles{1050});
  const Tensor negative_zeros = -from_vec(Doubles{0, 0});
  CHECK(std::signbit(values(negative_zeros)[0]));
  CHECK(!std::signbit(values(sum(negative_zeros))[0]));
  CHECK_ERROR(exp(x), PluginError, "queued has no exp");
}

TEST_CASE("a copy between devices is ordered with the work on both, and blocks no caller") {
  Held held;
  Tensor x = counting({2, 2});
  x += 1;
  const Tensor before = matmul(x.to_backend("queued:1"), x.to_backend("queued:1"));
  x *= 10;
  const Tensor after = matmul(x.to_backend("queued:1"), x.to_backend("queued:1"));
  held.gate.open();
  CHECK(values(after) == Doubles{700, 1000, 1500, 2200});
  CHECK(values(before) == Doubles{7, 10, 15, 22});
}

TEST_CASE("a late failure spoils what was made from it, and nothing else") {
  Held held(example_config("queued", {{"fail_at", "2"}}));
  const Tensor x = counting({2, 2});
  const Tensor good = matmul(x, x);
  Tensor bad = matmul(good, x);
  const Tensor derived = bad.to_backend("queued:1") + 1;
  held.gate.open();

  CHECK_ERROR(held.runtime.synchronize(), PluginError, "kernel 2 failed");
  CHECK_NOTHROW(held.runtime.synchronize());
  CHECK_ERROR(values(bad), PluginError, "kernel 2 failed");
  CHECK_ERROR(values(derived), PluginError, "kernel 2 failed");
  CHECK_ERROR(values(bad.to_backend("reference") + 1), PluginError, "kernel 2 failed");
  CHECK(values(good + 1) == Doubles{3, 4, 7, 12});

  bad[0].assign(x[0]);
  CHECK_ERROR(values(bad), PluginError, "kernel 2 failed");
  bad.assign(x);
  CHECK(values(bad) == values(x));
}

TEST_CASE("no fallback reads the output of a kernel that failed late") {
  Config config = example_config("queued", {{"fail_at", "1"}});
  config.on_fallback = FallbackPolicy::allow;
  const Runtime runtime(config);
  const auto scope = use(runtime);
  const Tensor bad = matmul(counting({2, 2}), counting({2, 2}));
  CHECK_ERROR(values(cumsum(bad, 0)), PluginError, "kernel 1 failed");
  CHECK_ERROR(values(exp(bad)), PluginError, "kernel 1 failed");
  CHECK_ERROR(bad.access(), PluginError, "kernel 1 failed");
}

TEST_CASE("after a late failure in the caller's memory, that memory is still what counts") {
  const Runtime runtime(example_config("queued", {{"fail_at", "1"}}));
  const auto scope = use(runtime);
  Doubles memory{1, 2};
  Tensor x = asarray(memory.data(), {2});
  CHECK_ERROR(x += 1, PluginError, "kernel 1 failed");
  memory = {5, 6};
  CHECK(values(x * 2) == Doubles{10, 12});
}

TEST_CASE("memory that only queued work holds does not count against memory_limit for long") {
  const Runtime runtime(example_config("queued", {{"memory_limit", "1024"}}));
  const auto scope = use(runtime);
  const Tensor identity = from_vec(Doubles{1, 0, 0, 1}, {2, 2});
  Tensor y = counting({16, 2});
  for (int i = 0; i < 200; ++i) {
    y = matmul(y + 1, identity);
  }
  CHECK(values(y[15]) == Doubles{230, 231});
  CHECK_ERROR(values(counting({129}) + 1), OutOfMemoryError, "memory_limit is 1024");
}

TEST_CASE("a wrong param is an error of the configuration") {
  const Runtime runtime(example_config("queued", {{"fail_at", GENERATE("0", "2nd")}}));
  CHECK_ERROR(runtime.backend("queued"), ConfigError, "expected fail_at to be a positive integer");
}

TEST_CASE("closing a device runs the work that is left") {
  const auto started = std::make_shared<std::atomic<int>>(0);
  {
    Config config = example_config("queued");
    config.log = [started](LogLevel /*level*/, std::string_view message) {
      *started += message.starts_with("queued: starting") ? 1 : 0;
    };
    const Runtime runtime(config);
    const auto scope = use(runtime);
    Tensor x = counting({32, 32});
    for (int i = 0; i < 100; ++i) {
      x = matmul(x, x).to_backend(i % 2 == 0 ? "queued:1" : "queued:0");
    }
  }
  CHECK(*started == 100);
}

TEST_CASE("threads that mix two queues and the host get the reference's values") {
  constexpr unsigned thread_count = 4;
  constexpr unsigned seeds_each = 10;
  const Runtime reference = strict("reference");
  const Runtime runtime(example_config("queued"));
  const auto work = [](const Runtime& where, const Strings& places, unsigned thread) {
    const auto scope = use(where);
    std::vector<std::vector<Doubles>> results;
    for (unsigned seed = thread; seed < thread_count * seeds_each; seed += thread_count) {
      results.push_back(shuffle_work(seed, places));
    }
    return results;
  };
  std::vector<std::future<std::vector<std::vector<Doubles>>>> threads;
  threads.reserve(thread_count);
  for (unsigned thread = 0; thread < thread_count; ++thread) {
    threads.push_back(std::async(std::launch::async, work, runtime,
                                 Strings{"queued:0", "queued:1", "reference"}, thread));
  }
  for (unsigned thread = 0; thread < thread_count; ++thread) {
    CHECK(threads[thread].get() == work(reference, {"reference"}, thread));
  }
  runtime.synchronize();
  CHECK(runtime.stats().backends.at("queued").calls > 0);
  CHECK(runtime.stats().backends.at("queued").bytes_in_use == 0);
}

TEST_CASE("threads may read one tensor whose work is still queued") {
  Held held;
  const Tensor shared = matmul(counting({2, 2}), counting({2, 2})) + 1;
  std::vector<std::future<Doubles>> readers;
  for (const char* place : {"queued:0", "queued:1", "reference", "queued:1"}) {
    readers.push_back(std::async(std::launch::async,
                                 [&, place] { return values(shared.to_backend(place) * 2); }));
  }
  held.gate.open();
  for (auto& reader : readers) {
    CHECK(reader.get() == Doubles{6, 8, 14, 24});
  }
}
