// Pairwise combination of arrays, element by element.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "map/kernels/table.hpp"

namespace tenon::cpu::map {

/// A reduction's binary operation, applied to arrays.
struct Combiner {
  const Kernels& kernels;
  const Operation& operation;

  [[nodiscard]] std::int64_t bytes(std::int64_t count) const {
    return count * itemsize(operation.result);
  }

  void combine(std::byte* totals, const std::byte* values, std::int64_t count) const {
    const std::array operands{Operand{totals}, Operand{values}};
    kernels.apply(operation, totals, operands.data(), count);
  }

  /// Combines the rows of a matrix by halves, into the first.
  void fold(std::byte* matrix, std::int64_t rows, std::int64_t columns) const {
    while (rows > 1) {
      const std::int64_t folded = rows / 2;
      rows -= folded;
      combine(matrix, matrix + bytes(rows * columns), folded * columns);
    }
  }
};

/// Combines a sequence of arrays: in order, or `in_pairs` as a binary counter carries, so that it
/// keeps only a few.
class Cascade {
 public:
  /// The most arrays that a sequence of `length` holds at once.
  static int depth(std::int64_t length, bool in_pairs) {
    return in_pairs ? static_cast<int>(std::bit_width(static_cast<std::uint64_t>(length))) : 2;
  }

  /// `memory` has room for `depth` arrays, `spacing` bytes apart.
  Cascade(const Combiner& combiner, bool in_pairs, std::byte* memory, std::int64_t spacing)
      : combiner_(combiner), in_pairs_(in_pairs), memory_(memory), spacing_(spacing) {}

  /// Where the next array may be written, to save a copy.
  [[nodiscard]] std::byte* next() const { return memory_ + (height_ * spacing_); }

  /// An array that is shorter than others takes part in the first elements only.
  void add(const std::byte* values, std::int64_t count) {
    int merges = in_pairs_ ? std::countr_zero(++added_) : height_;
    if (merges == 0) {
      if (values != next()) {
        std::memcpy(next(), values, combiner_.bytes(count));
      }
      counts_[height_++] = count;
      return;
    }
    merge_into_top(values, count);
    while (--merges > 0) {
      carry();
    }
  }

  /// Leaves the total at the start of the memory, and returns its length.
  std::int64_t finish() {
    while (height_ > 1) {
      carry();
    }
    return counts_[0];
  }

 private:
  void carry() {
    --height_;
    merge_into_top(memory_ + (height_ * spacing_), counts_[height_]);
  }

  void merge_into_top(const std::byte* values, std::int64_t count) {
    std::byte* totals = memory_ + ((height_ - 1) * spacing_);
    std::int64_t& held = counts_[height_ - 1];
    combiner_.combine(totals, values, std::min(held, count));
    if (count > held) {
      const std::int64_t start = combiner_.bytes(held);
      std::memcpy(totals + start, values + start, combiner_.bytes(count - held));
      held = count;
    }
  }

  const Combiner& combiner_;
  bool in_pairs_;
  std::byte* memory_;
  std::int64_t spacing_;
  std::array<std::int64_t, 64> counts_;
  int height_ = 0;
  std::uint64_t added_ = 0;
};

}  // namespace tenon::cpu::map
