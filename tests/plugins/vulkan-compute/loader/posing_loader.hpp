// A stand-in for libvulkan.so.1 that passes every call to the real one, and on request makes the
// device look otherwise, or fail. It is for tests alone.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace posing {

struct Pose {
  bool is_discrete = false;
  /// Reports the specification's least limits and no optional feature, and notes any use of more.
  bool is_minimal = false;
  bool drops_barriers = false;
  std::uint64_t capacity = UINT64_MAX;  ///< Allocations beyond it fail.
  std::uint64_t budget = 0;             ///< If set, reported through VK_EXT_memory_budget.
  std::uint64_t heap = 0;               ///< If set, the size that the heap is said to have.
  bool is_lost = false;

  std::uint64_t allocated = 0;
  std::uint64_t most_allocated = 0;
  int refused_allocations = 0;
  int barriers = 0;
  int submissions = 0;
  int dispatches = 0;
  std::vector<std::string> breaches;
};

__attribute__((visibility("default"))) Pose& pose();

}  // namespace posing
