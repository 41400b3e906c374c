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
  /// Says that 16 and 64-bit floats must round alike, as AMD's drivers do.
  bool ties_float_widths = false;
  bool drops_barriers = false;
  bool drops_dispatches = false;        ///< For work that is too large to run.
  std::uint64_t capacity = UINT64_MAX;  ///< Allocations beyond it fail.
  std::uint64_t budget = 0;             ///< If set, reported through VK_EXT_memory_budget.
  std::uint64_t heap = 0;               ///< If set, the size that the heap is said to have.
  bool is_lost = false;
  int batches_until_full = -1;  ///< After that many, one cannot be begun.

  std::uint64_t allocated = 0;
  std::uint64_t most_allocated = 0;
  int refused_allocations = 0;
  int barriers = 0;
  int submissions = 0;
  int dispatches = 0;
  std::vector<std::uint32_t> group_counts;          ///< Of each dispatch.
  std::vector<std::vector<std::uint32_t>> shaders;  ///< Their SPIR-V.
  std::vector<std::string> breaches;
};

__attribute__((visibility("default"))) Pose& pose();

}  // namespace posing
