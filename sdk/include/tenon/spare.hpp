// Room for a struct or a class to grow, without breaking the programs that were built against it.
#pragma once

#include <array>
#include <cstdint>
#include <memory>

namespace tenon {

/// Leave a member of this type as it is. A later release cuts its new fields from `words`, with 0
/// for the behaviour of old, or keeps them behind `more`.
struct Spare {
  std::array<std::uint64_t, 4> words = {};
  std::shared_ptr<const void> more = {};
};

}  // namespace tenon
