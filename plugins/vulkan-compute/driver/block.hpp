// One allocation from the driver, with a buffer over all of it.
#pragma once

#include <cstddef>
#include <cstdint>

#include "driver/context.hpp"

namespace tenon::vulkan {

class Block {
 public:
  enum class Use {
    tensors,
    upload,    ///< The host writes it, and the device reads it.
    download,  ///< The device writes it, and the host reads it.
  };

  /// Throws TENON_OUT_OF_MEMORY, also where the driver's budget would be passed.
  Block(const Context& context, std::uint64_t bytes, Use use);

  /// Makes what the device has written visible at `mapped`.
  void invalidate() const;

  [[nodiscard]] VkBuffer buffer() const { return buffer_; }
  [[nodiscard]] std::uint64_t size() const { return size_; }
  /// Null for tensors, unless the device shares its memory.
  [[nodiscard]] std::byte* mapped() const { return mapped_; }
  /// For tensors, if the device has addresses.
  [[nodiscard]] VkDeviceAddress address() const { return address_; }

 private:
  const Context& context_;
  std::uint64_t size_;
  Owned<VkDeviceMemory> memory_;
  Owned<VkBuffer> buffer_;
  std::byte* mapped_ = nullptr;
  VkDeviceAddress address_ = 0;
};

/// A part of a block. The handle of a tensor's buffer points to one.
struct Range {
  [[nodiscard]] Range part(std::uint64_t start, std::uint64_t count) const {
    return {block, offset + start, count};
  }
  [[nodiscard]] std::byte* mapped() const { return block->mapped() + offset; }

  const Block* block;
  std::uint64_t offset;
  std::uint64_t bytes;
};

constexpr std::uint64_t round_up(std::uint64_t bytes, std::uint64_t unit) {
  return (bytes + unit - 1) / unit * unit;
}

}  // namespace tenon::vulkan
