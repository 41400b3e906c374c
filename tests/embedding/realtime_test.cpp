// A program of its own, because it replaces the C allocator in order to count its calls.
#include <atomic>
#include <cerrno>
#include <numbers>

#include "support/support.hpp"

namespace {
std::atomic<long> allocations{0};
}  // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
#pragma GCC visibility push(default)
extern "C" {
void* __libc_malloc(std::size_t);
void* __libc_calloc(std::size_t, std::size_t);
void* __libc_realloc(void*, std::size_t);
void* __libc_memalign(std::size_t, std::size_t);

void* malloc(std::size_t size) noexcept {
  ++allocations;
  return __libc_malloc(size);
}
void* calloc(std::size_t count, std::size_t size) noexcept {
  ++allocations;
  return __libc_calloc(count, size);
}
void* realloc(void* block, std::size_t size) noexcept {
  ++allocations;
  return __libc_realloc(block, size);
}
void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
  ++allocations;
  return __libc_memalign(alignment, size);
}
int posix_memalign(void** block, std::size_t alignment, std::size_t size) noexcept {
  *block = aligned_alloc(alignment, size);
  return *block != nullptr ? 0 : ENOMEM;
}
}
#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)

using namespace tenon;

TEST_CASE("a warm filter loop on one thread makes no allocation and starts no thread") {
  const std::int64_t n = GENERATE(64, 1000, 1009, 65536);
  Config config = Config::parse("backend: {cpu-tbb: {threads: 1}}\nrouting: {on_fallback: error}");
  config.sealed = true;
  config.plugin_paths = {TENON_BUILD_DIR "/lib/tenon/plugins/cpu-tbb.so"};
  const auto scope = use(Runtime(config));

  // A filter that delays by one sample.
  const Tensor gain = exp(rfftfreq(n) * std::complex(0.0, -2 * std::numbers::pi));
  gain.synchronize();
  std::vector<double> samples(n);
  samples[0] = 1;
  const Tensor signal = asarray(samples.data(), {n});
  const Tensor spectrum = empty(gain.shape(), complex128);
  const auto allocations_in = [&](int steps) {
    const long before = allocations;
    for (int step = 0; step < steps; ++step) {
      rfft(signal, {}, spectrum);
      multiply(spectrum, gain, spectrum);
      irfft(spectrum, {.n = n}, signal);
    }
    return allocations - before;
  };
  CHECK(allocations_in(1) > 0);
  const std::int64_t held = signal.runtime().stats().backends["cpu-tbb"].bytes_peak;
  CHECK(allocations_in(20) == 0);
  CHECK(signal.runtime().stats().backends["cpu-tbb"].bytes_peak == held);
  CHECK(samples[21] == Approx(1).margin(1e-12));

  const std::filesystem::directory_iterator threads("/proc/self/task");
  CHECK(std::distance(begin(threads), end(threads)) == 1);
}
