// Tensors' memory: large blocks from the driver, cut up by best fit.
#pragma once

#include <tenon/plugin.h>

#include <map>
#include <memory>
#include <set>

#include "driver/block.hpp"

namespace tenon::vulkan {

/// A released range may be given out again at once, since the queue orders all uses of it.
class Pool {
 public:
  /// `limit` is for all blocks together; 0 is none.
  Pool(const Context& context, std::uint64_t limit);

  /// From the blocks at hand; null if none has room. A small tensor would pin a large block, so it
  /// goes in one only `as_last_resort`.
  [[nodiscard]] Range* take(std::uint64_t bytes, bool as_last_resort = false);
  /// Adds a block with room for `bytes`: with `frugal`, no more. Throws TENON_OUT_OF_MEMORY.
  void grow(std::uint64_t bytes, bool frugal);
  void release(Range* range);

  /// Whether so much lies in empty blocks that they should go before another comes.
  [[nodiscard]] bool is_wasteful() const;
  /// Only while the queue is idle.
  void free_empty_blocks();
  void report(tenon_usage& usage) const;

 private:
  struct Gap {
    std::uint64_t bytes;
    const Block* block;
    std::uint64_t offset;

    auto operator<=>(const Gap&) const = default;
  };
  struct Holding {
    std::unique_ptr<Block> block;
    std::map<std::uint64_t, std::uint64_t> gaps;  ///< Their sizes, by offset.

    [[nodiscard]] bool is_empty() const {
      return !gaps.empty() && gaps.begin()->second == block->size();
    }
  };

  void add_gap(const Gap& gap);
  void remove_gap(Gap gap);

  const Context& context_;
  std::uint64_t limit_;
  std::uint64_t usual_block_;
  std::map<const Block*, Holding> holdings_;
  std::set<Gap> gaps_;
  std::uint64_t held_ = 0;
  std::uint64_t in_use_ = 0;
  std::uint64_t peak_ = 0;
};

}  // namespace tenon::vulkan
