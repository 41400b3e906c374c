#include "driver/pool.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tenon/plugin/guard.hpp>

namespace tenon::vulkan {
namespace {

/// The largest alignment that a device may ask of a descriptor.
constexpr std::uint64_t granule = 256;
constexpr std::uint64_t largest_usual_block = 64U << 20U;
/// The queue's staging takes some of the driver's allocations.
constexpr std::uint32_t other_allocations = 16;

[[noreturn]] void refuse(const std::string& why) {
  throw plugin::Failure(TENON_OUT_OF_MEMORY, why);
}

}  // namespace

Pool::Pool(const Context& context, std::uint64_t limit) : context_(context), limit_(limit) {
  const Traits& traits = context.traits;
  const int type = find_memory_type(traits, ~0U, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
  const std::uint64_t heap =
      traits.memory.memoryHeaps[traits.memory.memoryTypes[type].heapIndex].size;
  limit_ = limit != 0 ? std::min(limit, heap) : heap;
  usual_block_ = round_up(std::clamp(limit_ / 16, granule, largest_usual_block), granule);
}

void Pool::add_gap(const Gap& gap) {
  holdings_.at(gap.block).gaps.emplace(gap.offset, gap.bytes);
  gaps_.insert(gap);
}

void Pool::remove_gap(Gap gap) {
  holdings_.at(gap.block).gaps.erase(gap.offset);
  gaps_.erase(gap);
}

Range* Pool::take(std::uint64_t bytes, bool as_last_resort) {
  bytes = round_up(bytes, granule);
  const auto found =
      std::find_if(gaps_.lower_bound({bytes, nullptr, 0}), gaps_.end(), [&](const Gap& gap) {
        return as_last_resort || gap.block->size() <= std::max(usual_block_, 2 * bytes);
      });
  if (found == gaps_.end()) {
    return nullptr;
  }
  const Gap gap = *found;
  auto range = std::make_unique<Range>(Range{gap.block, gap.offset, bytes});
  remove_gap(gap);
  if (gap.bytes > bytes) {
    add_gap({gap.bytes - bytes, gap.block, gap.offset + bytes});
  }
  in_use_ += bytes;
  peak_ = std::max(peak_, in_use_);
  return range.release();
}

void Pool::grow(std::uint64_t bytes, bool frugal) {
  const auto largest = static_cast<std::uint64_t>(context_.traits.limits.buffer_bytes);
  if (bytes > largest) {
    refuse(fmt::format("the device's largest buffer has {} bytes", largest));
  }
  bytes = round_up(bytes, granule);
  if (bytes > limit_ - held_) {
    refuse(fmt::format("{} of the {} bytes that it may use are taken", held_, limit_));
  }
  if (holdings_.size() + other_allocations >= context_.traits.allocation_count) {
    refuse("the driver allows no more allocations");
  }
  if (!frugal && bytes <= usual_block_ / 2) {
    bytes = std::min(usual_block_, (limit_ - held_) / granule * granule);
  }
  auto block = std::make_unique<Block>(context_, bytes, Block::Use::tensors);
  const Block* added = block.get();
  holdings_[added].block = std::move(block);
  held_ += bytes;
  add_gap({bytes, added, 0});
}

void Pool::release(Range* range) {
  const std::unique_ptr<Range> owned(range);
  in_use_ -= range->bytes;
  Gap gap{range->bytes, range->block, range->offset};
  const auto& gaps = holdings_.at(gap.block).gaps;
  if (const auto after = gaps.find(gap.offset + gap.bytes); after != gaps.end()) {
    gap.bytes += after->second;
    remove_gap({after->second, gap.block, after->first});
  }
  if (const auto next = gaps.lower_bound(gap.offset); next != gaps.begin()) {
    const auto [offset, bytes] = *std::prev(next);
    if (offset + bytes == gap.offset) {
      remove_gap({bytes, gap.block, offset});
      gap = {gap.bytes + bytes, gap.block, offset};
    }
  }
  add_gap(gap);
}

bool Pool::is_wasteful() const {
  std::uint64_t idle = 0;
  for (const auto& [block, holding] : holdings_) {
    idle += holding.is_empty() ? block->size() : 0;
  }
  return idle > std::max(peak_, 4 * usual_block_);
}

void Pool::free_empty_blocks() {
  for (auto next = holdings_.begin(); next != holdings_.end();) {
    const auto& [block, holding] = *next++;
    if (holding.is_empty()) {
      held_ -= block->size();
      gaps_.erase({block->size(), block, 0});
      holdings_.erase(std::prev(next));
    }
  }
}

void Pool::report(tenon_usage& usage) const {
  usage.bytes_in_use = in_use_;
  usage.bytes_peak = peak_;
  usage.bytes_pooled = held_ - in_use_;
}

}  // namespace tenon::vulkan
