// Usage: bench-limits [avx2]
// What this machine can do at best, on all its cores and with none of Tenon's code. Each line of
// input, "BYTES_READ BYTES_WRITTEN SECONDS", is answered with the milliseconds that moving those
// bytes takes, and the milliseconds that a billion float64 multiply-adds take.

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <sys/mman.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <iostream>
#include <limits>
#include <memory>
#include <string_view>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "limits.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace limits::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
constexpr hn::ScalableTag<double> tag;

// Reads `in` as four streams, and fills `out` at the same pace.
double move(const double* in, std::size_t reads, double* out, std::size_t writes, bool bypass) {
  const std::size_t lanes = hn::Lanes(tag);
  const std::size_t rounds = (reads + writes) / 256 + 1;
  const std::size_t quarter = reads / 4 / lanes * lanes;
  const std::size_t read_step = (quarter << 16) / rounds + 1;
  const std::size_t write_step = ((writes / lanes * lanes) << 16) / rounds + 1;
  auto seen = hn::Zero(tag);
  std::size_t read = 0;
  std::size_t written = 0;
  for (std::size_t round = 1; round <= rounds; ++round) {
    for (; read + lanes <= (round * read_step) >> 16; read += lanes) {
      const auto first = hn::Or(hn::Load(tag, in + read), hn::Load(tag, in + quarter + read));
      const auto second =
          hn::Or(hn::Load(tag, in + 2 * quarter + read), hn::Load(tag, in + 3 * quarter + read));
      seen = hn::Or(seen, hn::Or(first, second));
    }
    for (; written + lanes <= (round * write_step) >> 16; written += lanes) {
      bypass ? hn::Stream(seen, tag, out + written) : hn::Store(seen, tag, out + written);
    }
  }
  hwy::FlushStream();
  return hn::GetLane(hn::SumOfLanes(tag, seen));
}

// Twelve chains keep two pipelines full, and fit in AVX2's registers.
double multiply_add(std::size_t count, double factor) {
  constexpr int chains = 12;
  const auto by = hn::Set(tag, factor);
  hn::Vec<decltype(tag)> sums[chains];
  for (int chain = 0; chain < chains; ++chain) {
    sums[chain] = hn::Set(tag, chain);
  }
  for (std::size_t done = 0; done < count; done += chains * hn::Lanes(tag)) {
    HWY_UNROLL(12)
    for (auto& sum : sums) {
      sum = hn::MulAdd(sum, by, by);
    }
  }
  auto total = hn::Zero(tag);
  HWY_UNROLL(12)
  for (const auto& sum : sums) {
    total = hn::Add(total, sum);
  }
  return hn::GetLane(total);
}

}  // namespace limits::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace limits {

HWY_EXPORT(move);
HWY_EXPORT(multiply_add);

namespace {

using Clock = std::chrono::steady_clock;
using Buffer = std::unique_ptr<double[], decltype(&std::free)>;

Buffer allocate(std::size_t count) {
  constexpr std::size_t huge_page = 2 << 20;
  const std::size_t bytes = (count * sizeof(double) / huge_page + 1) * huge_page;
  Buffer buffer(static_cast<double*>(std::aligned_alloc(huge_page, bytes)), std::free);
  if (!buffer) {
    throw std::bad_alloc();
  }
  madvise(buffer.get(), bytes, MADV_HUGEPAGE);
  std::fill_n(buffer.get(), count, 1.0);
  return buffer;
}

// Each thread calls work(its number). The result is kept so that the work cannot be left out.
template <class Work>
double best_milliseconds(int threads, double seconds, const Work& work) {
  const auto keep = [&](int thread) { [[maybe_unused]] const volatile double kept = work(thread); };
  const auto deadline = Clock::now() + std::chrono::duration<double>(seconds);
  double best = std::numeric_limits<double>::infinity();
  for (int run = 0; run < 5 || Clock::now() < deadline; ++run) {
    const auto start = Clock::now();
    tbb::parallel_for(0, threads, keep, tbb::static_partitioner());
    best = std::min(best, std::chrono::duration<double, std::milli>(Clock::now() - start).count());
  }
  return best;
}

// The better of writing through the caches and past them.
double time_memory(int threads, std::size_t bytes_read, std::size_t bytes_written, double seconds) {
  const std::size_t reads = bytes_read / 64 / threads * 8;
  const std::size_t writes = bytes_written / 64 / threads * 8;
  const Buffer in = allocate(reads * threads);
  const Buffer out = allocate(writes * threads);
  const auto time = [&](bool bypass) {
    return best_milliseconds(threads, seconds / 2, [&](int thread) {
      return HWY_DYNAMIC_DISPATCH(move)(&in[reads * thread], reads, &out[writes * thread], writes,
                                        bypass);
    });
  };
  return std::min(time(false), time(true));
}

double time_arithmetic(int threads, double seconds) {
  constexpr std::size_t count = 100'000'000;
  const volatile double factor = 0.5;
  const auto work = [&](int) { return HWY_DYNAMIC_DISPATCH(multiply_add)(count, factor); };
  return best_milliseconds(threads, seconds, work) * 1e9 / count / threads;
}

}  // namespace
}  // namespace limits

int main(int count, char** arguments) {
  if (count > 1 && std::string_view(arguments[1]) == "avx2") {
    hwy::DisableTargets(HWY_AVX3 | HWY_AVX3_DL);
  }
  const int threads = tbb::this_task_arena::max_concurrency();
  std::size_t bytes_read = 0;
  std::size_t bytes_written = 0;
  double seconds = 0;
  while (std::cin >> bytes_read >> bytes_written >> seconds) {
    std::cout << limits::time_memory(threads, bytes_read, bytes_written, 0.8 * seconds) << ' '
              << limits::time_arithmetic(threads, 0.2 * seconds) << '\n'
              << std::flush;
  }
}
#endif
