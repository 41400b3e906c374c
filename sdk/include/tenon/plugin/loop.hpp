// For plugins in C++: one shape that several strided operands walk together.
#pragma once

#include <tenon/plugin.h>

#include <algorithm>
#include <array>
#include <cstdint>

namespace tenon::plugin {

/// Nested loops, the outermost first. Strides and offsets are in whatever unit the caller likes.
template <int capacity>
class Loop {
 public:
  /// One number for each operand.
  using Offsets = std::array<std::int64_t, capacity>;

  struct Axis {
    std::int64_t size;
    Offsets strides;
  };

  /// No axes yet, which is one element.
  explicit Loop(int operand_count = capacity) : operand_count_(operand_count) {}

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int operand_count() const { return operand_count_; }
  const Axis& operator[](int axis) const { return axes_[axis]; }

  /// For reordering the axes.
  Axis* begin() { return axes_.data(); }
  Axis* end() { return axes_.data() + rank_; }

  /// Adds an innermost axis, unless its size is 1.
  void push(const Axis& axis) {
    if (axis.size != 1) {
      axes_[rank_++] = axis;
    }
  }

  /// Removes the innermost axis and returns it. With none left, that is an axis of size 1.
  Axis pop() { return rank_ > 0 ? axes_[--rank_] : Axis{1, {}}; }

  /// Merges neighbouring axes wherever every operand steps evenly across both.
  void coalesce() {
    int last = 0;
    for (int axis = 1; axis < rank_; ++axis) {
      Axis inner = axes_[axis];
      if (continues(axes_[last], inner)) {
        inner.size *= axes_[last].size;
      } else {
        ++last;
      }
      axes_[last] = inner;
    }
    rank_ = std::min(rank_, last + 1);
  }

  /// Calls `body(offsets)` for each element, in row-major order.
  template <class Body>
  void for_each(const Body& body) const {
    std::array<std::int64_t, TENON_MAX_RANK> index;
    std::fill_n(index.begin(), rank_, 0);
    Offsets offsets{};
    for (int axis = 0; axis >= 0;) {
      body(offsets);
      for (axis = rank_ - 1; axis >= 0 && ++index[axis] == axes_[axis].size; --axis) {
        index[axis] = 0;
        advance(offsets, axis, 1 - axes_[axis].size);
      }
      if (axis >= 0) {
        advance(offsets, axis, 1);
      }
    }
  }

  /// Moves `offsets` by `steps` along one axis.
  void advance(Offsets& offsets, int axis, std::int64_t steps) const {
    for (int operand = 0; operand < operand_count_; ++operand) {
      offsets[operand] += steps * axes_[axis].strides[operand];
    }
  }

 private:
  [[nodiscard]] bool continues(const Axis& outer, const Axis& inner) const {
    for (int operand = 0; operand < operand_count_; ++operand) {
      if (outer.strides[operand] != inner.strides[operand] * inner.size) {
        return false;
      }
    }
    return true;
  }

  int operand_count_;
  int rank_ = 0;
  std::array<Axis, TENON_MAX_RANK> axes_;
};

}  // namespace tenon::plugin
