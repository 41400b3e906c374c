// A call's instructions, with their kernels found and their values given registers.
#pragma once

#include <tenon/plugin.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "map/chains.hpp"
#include "map/step.hpp"

namespace tenon::cpu::map {

/// A value that comes from outside: an input, a scalar or the index.
struct Leaf {
  const std::byte* data;  ///< Null for the index.
  std::int64_t itemsize;
  int track;
  int value;
};

/// What to do about operands that the caches cannot hold. Only chains heed it.
enum class Traffic : std::uint8_t {
  cached,
  prefetched,  ///< Inputs are asked for ahead of their use.
  streamed,    ///< That, and the result bypasses the caches. The caller owes a `finish_streams`.
};

class Program {
 public:
  /// The last value is cast to `result`, if it has another dtype.
  Program(Kernels& kernels, const tenon_call& call, DType result,
          Traffic traffic = Traffic::cached);

  [[nodiscard]] std::span<const Leaf> leaves() const { return {leaves_.data(), leaf_count_}; }
  [[nodiscard]] std::span<const Step> steps() const { return {steps_.data(), step_count_}; }
  [[nodiscard]] const Chains& chains() const { return chains_; }
  [[nodiscard]] Traffic traffic() const { return traffic_; }
  [[nodiscard]] std::int64_t result_itemsize() const { return itemsize(result_); }
  [[nodiscard]] int register_count() const { return register_count_; }
  /// The largest element of any value.
  [[nodiscard]] std::int64_t widest() const { return widest_; }
  /// How many elements each step should take at a time, for the values in use to stay in L1.
  [[nodiscard]] std::int64_t block() const;
  /// Of one element, in the units of Cost.
  [[nodiscard]] std::int64_t cost() const { return cost_; }

 private:
  void add_step(tenon_op op, const Operation& operation, const std::uint16_t* operands, int value);
  void assign_registers();

  std::array<Leaf, max_instructions> leaves_;
  std::array<Step, max_values> steps_;
  Chains chains_;
  std::size_t leaf_count_ = 0;
  std::size_t step_count_ = 0;
  DType result_;
  Traffic traffic_;
  int register_count_ = 0;
  std::int64_t widest_ = 1;
  std::int64_t cost_ = 0;
};

/// Of one element, in the units of Cost. Cheap work goes by the bytes that it moves.
constexpr std::int64_t cost_of(const Operation& operation) {
  return operation.cost * (itemsize(operation.operands[0]) + itemsize(operation.result)) / 16;
}

/// Of reading one element from memory, or writing it.
constexpr std::int64_t cost_of_access(std::int64_t itemsize) { return itemsize; }

/// The least work that is worth handing to another thread: about 10 microseconds.
inline constexpr std::int64_t task_cost = 1'000'000;

}  // namespace tenon::cpu::map
