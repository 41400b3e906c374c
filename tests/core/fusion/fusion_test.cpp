#include <malloc.h>

#include "support/watched.hpp"

using namespace tenon;
using namespace tenon::test;

namespace {

constexpr std::int64_t large = 10'000;
const std::string on_cpu = "backend: cpu-tbb\nrouting: {on_fallback: error}";

double last(const Tensor& x) { return x.to_vec<double>().back(); }

std::int64_t times_run(const Watched& watched, const std::string& op) {
  std::int64_t times = 0;
  for (const CallRecord& call : watched.calls) {
    times += std::ranges::count(call.ops, op);
  }
  return times;
}

}  // namespace

TEST_CASE("a*2+b is one pass that allocates only its result") {
  Watched watched(on_cpu);
  const Tensor a = counting({large});
  const Tensor b = counting({large});
  watched.runtime.reset_stats();
  const Tensor c = a * 2 + b;
  CHECK(watched.calls.empty());
  CHECK(last(c) == 3 * (large - 1));
  REQUIRE(watched.calls.size() == 1);
  CHECK(watched.calls[0].ops == Strings{"multiply", "add"});
  const BackendStats stats = watched.stats("cpu-tbb");
  CHECK(stats.fused_ops == 1);
  CHECK(stats.allocations == 1);
  CHECK(stats.allocated_bytes == large * 8);
}

TEST_CASE("a reduction and an update in place store nothing on the way") {
  Watched watched(on_cpu);
  Tensor x = counting({large});
  watched.runtime.reset_stats();
  CHECK(sum(x * 2 + 1).item<double>() == large * large);
  x += x * 2 + 1;
  CHECK(last(x) == (3 * (large - 1)) + 1);
  CHECK(watched.calls.size() == 2);
  CHECK(watched.stats("cpu-tbb").allocations == 0);
}

TEST_CASE("small tensors run at once, and so does everything with fusion off") {
  const auto [yaml, size] = GENERATE(std::pair{"", 16}, std::pair{"", 8000},
                                     std::pair{"routing: {fusion: false}", 10'000});
  Watched watched(yaml);
  const Tensor y = counting({size}) * 2 + 1;
  CHECK(watched.calls.size() == 2);
}

TEST_CASE("a deferred value is that of its operands at the call, however they are written later") {
  Watched watched(on_cpu);
  Tensor x = counting({large});
  const Tensor y = (x + 1) * 2;
  SECTION("in place") { x *= 0; }
  SECTION("through a view") { x[slice(-3, {})].assign(0); }
  SECTION("by index") { put(x, array({-1}), 0); }
  SECTION("as a kernel's output") { irfft(zeros({(large / 2) + 1}), {}, x); }
  SECTION("by the caller") { poke(x, large - 1, 0); }
  CHECK(last(x) == 0);
  CHECK(last(y) == 2 * large);
}

TEST_CASE("writing to a deferred value changes neither its source nor its readers") {
  Watched watched(on_cpu);
  const Tensor x = counting({large});
  Tensor y = x + 1;
  const Tensor z = y * 2;
  y -= y;
  CHECK(last(x) == large - 1);
  CHECK(last(y) == 0);
  CHECK(last(z) == 2 * large);
}

TEST_CASE("a named operand of an update in place keeps its value") {
  Watched watched(on_cpu);
  Tensor x = counting({large});
  const Tensor step = x * 2;
  x += step;
  CHECK(last(step) == 2 * (large - 1));
  CHECK(last(x) == 3 * (large - 1));
}

TEST_CASE("memory that the caller can change is never read late") {
  Watched watched(on_cpu);
  Doubles memory(large, 1);
  const Tensor adopted = asarray(memory.data(), {large}) * 2 + 1;
  memory.back() = 100;
  CHECK(last(adopted) == 3);

  const Tensor x = counting({large});
  {
    const HostAccess loan = x.access();
    const Tensor during = x + 1;
    loan.data<double>()[large - 1] = 0;
    CHECK(last(during) == large);
  }
  watched.calls.clear();
  const Tensor after = x + 1;
  CHECK(watched.calls.empty());
}

TEST_CASE("views and broadcasts of a deferred value are right") {
  Watched watched(on_cpu);
  const Tensor x = counting({100, 100});
  CHECK(values(transpose(x + 1) - x)[1] == 100);
  CHECK(values(flip(x + 1) - x)[0] == large);
  CHECK(last(imag(x * std::complex<double>(0, 1)) + 1) == large);
  watched.calls.clear();
  CHECK(last(sqrt(counting({large})) * zeros({3, 1})) == 0);
  CHECK(std::ranges::count(watched.calls, Strings{"sqrt"}, &CallRecord::ops) == 1);
}

TEST_CASE("operands that are transposed alike give a transposed result, in one pass") {
  const std::string backend = GENERATE("cpu-tbb", "reference", "remote");
  Watched watched("backend: " + backend + "\nrouting: {on_fallback: error}", {"remote"});
  const Tensor x = transpose(counting({20, 30, 40}), {2, 0, 1});
  const Tensor row = counting({30});
  const Tensor dense = copy(x);
  const Doubles expected = values(dense * 2 + row - dense);
  watched.calls.clear();
  const Tensor alike = x * 2 + row - x;
  const Tensor mixed = x * 2 + row - dense;
  CHECK(alike.strides() == x.strides());
  CHECK(mixed.is_contiguous());
  alike.synchronize();
  mixed.synchronize();
  CHECK(watched.calls.size() == 2);
  CHECK(values(alike) == expected);
  CHECK(values(mixed) == expected);

  const Tensor square = counting({100, 100});
  CHECK(values(transpose(transpose(square) * 2) - square) == values(square));
  CHECK(astype(transpose(square), int32).strides() == Shape{1, 100});
  CHECK(values(astype(transpose(square), int32))[1] == 100);
}

TEST_CASE("a deferred piece of a concatenation is computed in its place") {
  Watched watched(on_cpu);
  const Tensor x = counting({large});
  watched.runtime.reset_stats();
  CHECK(last(concatenate({x, x * 2})) == 2 * (large - 1));
  CHECK(watched.stats("cpu-tbb").allocations == 1);
}

TEST_CASE("a value that is still referenced is not recomputed without bound") {
  Watched watched(on_cpu);
  const Tensor shared = exp(counting({large}) * 0);
  SECTION("read again and again") {
    for (int i = 0; i < 100; ++i) {
      CHECK(sum(abs(shared) * i).item<double>() == i * large);
    }
    CHECK(times_run(watched, "exp") <= 3);
  }
  SECTION("by many that all wait") {
    std::vector<Tensor> readers;
    readers.reserve(100);
    for (int i = 0; i < 100; ++i) {
      readers.push_back(shared * i);
    }
    CHECK(sum(stack(readers)).item<double>() == 4950 * large);
    CHECK(times_run(watched, "exp") <= 9);
  }
  SECTION("as the state of a loop that is looked at") {
    Tensor state = shared;
    for (int i = 0; i < 100; ++i) {
      state = state + 1;
      CHECK(max(abs(state)).item<double>() == i + 2);
    }
    CHECK(times_run(watched, "add") <= 300);
  }
}

TEST_CASE("a million steps hold constant memory") {
  const Runtime runtime = strict("cpu-tbb");
  const auto scope = use(runtime);
  const Tensor one = ones({8192});
  Tensor x = zeros({8192});
  const auto memory_after = [&](int steps) {
    for (int i = 0; i < steps; ++i) {
      x = x + one;
    }
    x.synchronize();
    return std::pair{runtime.stats().backends["cpu-tbb"].bytes_peak, mallinfo2().uordblks};
  };
  const auto [early_peak, early_heap] = memory_after(1000);
  const auto [late_peak, late_heap] = memory_after(999'000);
  CHECK(runtime.stats().backends["cpu-tbb"].fused_ops > 900'000);
  CHECK(late_peak == early_peak);
  CHECK(late_heap < early_heap + 100'000);
  CHECK(last(x) == 1'000'000);
}

TEST_CASE("a chain does not keep many large temporaries alive") {
  const Runtime runtime = strict("cpu-tbb");
  const auto scope = use(runtime);
  constexpr std::int64_t bytes = std::int64_t{40} << 20;
  Tensor total = zeros({bytes}, int8);
  for (int i = 0; i < 10; ++i) {
    total = total + ones({bytes}, int8);
  }
  CHECK(total[-1].item<int>() == 10);
  CHECK(runtime.stats().backends["cpu-tbb"].bytes_peak < 5 * bytes);
}

TEST_CASE("a value that cannot be allocated stays an error, and nothing else does") {
  Watched watched("backend: {cpu-tbb: {memory_limit: 1MiB}}");
  Tensor x = counting({large});
  const Tensor outer = x * counting({100, 1});
  x += 1;
  CHECK_ERROR(outer.synchronize(), OutOfMemoryError, "8000000 bytes");
  CHECK_ERROR(outer + 1, OutOfMemoryError, "8000000 bytes");
  CHECK_ERROR(sum(outer), OutOfMemoryError, "8000000 bytes");
  CHECK(last(x * 2) == 2 * large);
}

TEST_CASE("the backend of a deferred value is fixed at the call") {
  Watched watched;
  const Tensor x = counting({large});
  Tensor y;
  {
    const auto scope = use("reference");
    y = x + 1;
  }
  CHECK((y * 2).backend_type() == "cpu-tbb");
  CHECK(watched.ran() == Strings{"reference map", "cpu-tbb map"});
}

TEST_CASE("a result that waits does not keep a much larger temporary alive") {
  Watched watched("backend: {cpu-tbb: {memory_limit: 128MiB}}");
  std::vector<Tensor> history;
  for (int i = 0; i < 10; ++i) {
    const Tensor run = full({400, 5000}, -1.0 * i);
    history.push_back(abs(run[-1]));
  }
  history.push_back(ones({5'000'000}) < ones({5'000'000}));
  CHECK(watched.stats("cpu-tbb").bytes_in_use < 8 << 20);
  CHECK(last(history[9]) == 9);
}

TEST_CASE("a function may use its Operand more than once") {
  Watched watched(on_cpu);
  const auto polynomial = [](const Operand& x) {
    const Tensor squared = multiply(x, x);
    return add(squared, x);
  };
  CHECK(last(polynomial(ones({GENERATE(10, 10'000)}) + 1)) == 6);
}
