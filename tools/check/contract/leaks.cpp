#include "contract/leaks.hpp"

#include <fmt/core.h>

#include <chrono>

#include "run/system.hpp"

namespace tenon::check {
namespace {

constexpr int most_runs = 1024;
constexpr std::int64_t least_bytes_a_run = 8;
/// A large leak needs few runs to be sure of, and many would fill the memory.
constexpr std::int64_t plain_bytes = 128 << 20;
/// An allocator's own caches settle by a few bytes a run, which takes many runs to tell from a
/// leak. A slow case is not repeated for so little: the op's quicker cases are.
constexpr std::int64_t doubtful_bytes_a_run = 1024;
constexpr std::chrono::seconds slow_round{3};

struct Held {
  std::int64_t heap;
  std::int64_t reported;
};

Held held_now(const Device& device) { return {heap_bytes(), device.bytes_in_use()}; }

std::int64_t growth(const Device& device, const Held& since) {
  const Held now = held_now(device);
  return std::max(now.heap - since.heap, now.reported - since.reported);
}

/// Whether memory grew with `runs` more, by enough to go on.
bool grows(const Device& device, const std::function<void()>& work, int runs) {
  const Held before = held_now(device);
  const auto start = std::chrono::steady_clock::now();
  for (int run = 0; run < runs; ++run) {
    work();
  }
  const bool is_slow = std::chrono::steady_clock::now() - start > slow_round;
  return growth(device, before) >= (is_slow ? doubtful_bytes_a_run : least_bytes_a_run) * runs;
}

}  // namespace

std::string find_leak(const Device& device, const std::function<void()>& work, int runs) {
  const Held start = held_now(device);
  int total = 0;
  for (; runs <= most_runs && (total < 16 || growth(device, start) < plain_bytes); runs *= 4) {
    if (!grows(device, work, runs)) {
      return {};
    }
    total += runs;
  }
  if (device.table.empty_cache != nullptr) {
    device.table.empty_cache(device.handle);
  }
  const std::int64_t each = growth(device, start) / total;
  if (each < least_bytes_a_run) {
    return {};
  }
  return fmt::format("it leaks: memory grew by about {} bytes in each of {} runs", each, total);
}

}  // namespace tenon::check
