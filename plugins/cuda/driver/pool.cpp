#include "driver/pool.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <tenon/plugin/guard.hpp>

namespace tenon::cuda {
namespace {

/// Idle memory is given back once there is more than this, and twice what was ever in use.
constexpr std::uint64_t harmless_idle_bytes = 256U << 20U;

/// Sizes that are nearly equal share blocks. The driver's own pages have 2 MiB.
std::uint64_t rounded(std::uint64_t bytes) {
  const std::uint64_t step = std::clamp<std::uint64_t>(std::bit_floor(bytes) / 8, 512, 2U << 20U);
  return std::max(bytes, (bytes + step - 1) / step * step);
}

}  // namespace

Block* Pool::reuse(std::uint64_t bytes) {
  const auto found = idle_.lower_bound(bytes);
  if (found == idle_.end() || found->first > rounded(bytes) + (bytes / 4)) {
    return nullptr;
  }
  if (found->second->is_exposed) {
    stream_.take_over_all();
    found->second->is_exposed = false;
  }
  idle_bytes_ -= found->first;
  return hand_out(idle_.extract(found).mapped().release());
}

Block* Pool::grow(std::uint64_t bytes) {
  if (idle_bytes_ > std::max(harmless_idle_bytes, 2 * peak_bytes_)) {
    free_idle();
  }
  std::uint64_t size = rounded(bytes);
  if (limit_ != 0) {
    const std::uint64_t room = limit_ - used_bytes_ - idle_bytes_;
    if (bytes > room) {
      throw plugin::Failure(TENON_OUT_OF_MEMORY,
                            fmt::format("memory_limit is {} bytes, and {} are in use", limit_,
                                        used_bytes_ + idle_bytes_));
    }
    size = std::min(size, room);
  }
  std::unique_ptr<Block> block(new Block{0, size});
  check(driver().cuMemAlloc(&block->address, size), "asking the driver for memory");
  return hand_out(block.release());
}

Block* Pool::hand_out(Block* block) {
  used_bytes_ += block->pooled_bytes;
  peak_bytes_ = std::max(peak_bytes_, used_bytes_);
  return block;
}

void Pool::release(Block* block) noexcept {
  std::unique_ptr<Block> owner(block);
  if (const std::uint64_t size = block->pooled_bytes; size != 0) {
    used_bytes_ -= size;
    idle_bytes_ += size;
    idle_.emplace(size, std::move(owner));
  }
}

void Pool::free_idle() noexcept {
  if (idle_.empty()) {
    return;
  }
  if (std::ranges::any_of(idle_, [](const auto& row) { return row.second->is_exposed.load(); })) {
    tenon_error ignored{sizeof ignored};
    plugin::guard(&ignored, [&] { stream_.take_over_all(); });
  }
  stream_.drain();
  for (const auto& [size, block] : idle_) {
    driver().cuMemFree(block->address);
  }
  idle_.clear();
  idle_bytes_ = 0;
}

void Pool::report(tenon_usage& usage) const {
  usage.bytes_in_use = used_bytes_;
  usage.bytes_peak = peak_bytes_;
  usage.bytes_pooled = idle_bytes_;
}

}  // namespace tenon::cuda
