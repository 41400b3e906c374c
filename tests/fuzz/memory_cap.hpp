// Makes large allocations fail as they would on a full machine. ASan would end the program instead.
#pragma once

#include <cstddef>

namespace tenon::fuzz {

/// While it lives, `new` refuses any one request for more than `bytes`.
class MemoryCap {
 public:
  explicit MemoryCap(std::size_t bytes);
  ~MemoryCap();
  MemoryCap(const MemoryCap&) = delete;
  MemoryCap& operator=(const MemoryCap&) = delete;
};

}  // namespace tenon::fuzz
