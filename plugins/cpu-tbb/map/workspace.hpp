#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "device/pool.hpp"

namespace tenon::cpu::map {

/// One thread's working memory: on the stack if it is small, else from the pool.
class Workspace {
 public:
  static constexpr std::int64_t alignment = 64;

  /// The room that a buffer of `bytes` takes, if the next one is to be aligned too.
  static constexpr std::int64_t padded(std::int64_t bytes) {
    return (bytes + alignment - 1) / alignment * alignment;
  }

  Workspace(Pool& pool, std::int64_t bytes) {
    if (bytes > static_cast<std::int64_t>(local_.size())) {
      pooled_.emplace(pool, bytes);
    }
  }

  [[nodiscard]] std::byte* data() { return pooled_ ? pooled_->data() : local_.data(); }

 private:
  alignas(alignment) std::array<std::byte, 36 << 10> local_;
  std::optional<Scratch<std::byte>> pooled_;
};

}  // namespace tenon::cpu::map
