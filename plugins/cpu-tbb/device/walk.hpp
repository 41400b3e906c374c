// Row-major iteration over several strided operands at once, with no division at each step.
#pragma once

#include <tenon/plugin.h>

#include <array>
#include <cstddef>
#include <cstdint>

namespace tenon::cpu {

template <std::size_t operands>
class Walk {
 public:
  /// One for each operand.
  using Offsets = std::array<std::int64_t, operands>;

  struct Axis {
    std::int64_t length;
    Offsets strides;
  };

  Walk() { axes_[0] = {1, {}}; }

  /// Adds an axis inside the others. It merges with the last where every operand allows.
  void add_axis(std::int64_t length, const Offsets& strides) {
    if (length == 1) {
      return;
    }
    bool merges = true;
    for (std::size_t i = 0; i < operands; ++i) {
      merges = merges && axes_[last_].strides[i] == length * strides[i];
    }
    if (merges || size_ == 1) {
      axes_[last_] = {axes_[last_].length * length, strides};
    } else {
      axes_[++last_] = {length, strides};
    }
    size_ *= length;
  }

  /// Removes the innermost axis, for the caller to loop over.
  Axis take_inner() {
    const Axis inner = axes_[last_];
    size_ /= inner.length;
    axes_[last_] = {1, {}};
    last_ -= last_ > 0 ? 1 : 0;
    return inner;
  }

  [[nodiscard]] std::int64_t size() const { return size_; }
  [[nodiscard]] std::int64_t inner_length() const { return axes_[last_].length; }
  [[nodiscard]] const Offsets& inner_strides() const { return axes_[last_].strides; }

  class Cursor {
   public:
    Cursor(const Walk& walk, std::int64_t position) : walk_(walk) {
      for (int axis = walk.last_; axis >= 0; --axis) {
        index_[axis] = 0;
        move(axis, position % walk.axes_[axis].length);
        position /= walk.axes_[axis].length;
      }
    }

    [[nodiscard]] const Offsets& offsets() const { return offsets_; }

    /// The steps that are left along the innermost axis.
    [[nodiscard]] std::int64_t run() const { return walk_.inner_length() - index_[walk_.last_]; }

    /// Moves on by at most `run()` steps.
    void advance(std::int64_t steps = 1) {
      int axis = walk_.last_;
      move(axis, steps);
      for (; axis > 0 && index_[axis] == walk_.axes_[axis].length; --axis) {
        move(axis, -index_[axis]);
        move(axis - 1, 1);
      }
    }

   private:
    void move(int axis, std::int64_t steps) {
      index_[axis] += steps;
#pragma GCC unroll 4
      for (std::size_t i = 0; i < operands; ++i) {
        offsets_[i] += steps * walk_.axes_[axis].strides[i];
      }
    }

    const Walk& walk_;
    Offsets offsets_{};
    std::array<std::int64_t, TENON_MAX_RANK> index_;
  };

  /// Calls `body(offsets, count)` for each run along the innermost axis within [begin, end).
  template <class Body>
  void for_each_run(std::int64_t begin, std::int64_t end, const Body& body) const {
    Cursor cursor(*this, begin);
    while (begin < end) {
      const std::int64_t count = cursor.run() < end - begin ? cursor.run() : end - begin;
      body(cursor.offsets(), count);
      cursor.advance(count);
      begin += count;
    }
  }

 private:
  std::array<Axis, TENON_MAX_RANK> axes_;
  int last_ = 0;
  std::int64_t size_ = 1;
};

/// The first elements of the lines along `axis`, in two views whose other axes match. Each view's
/// strides are multiplied by its entry in `units`.
inline Walk<2> walk_lines(const tenon_view& input, const tenon_view& output, int axis,
                          const Walk<2>::Offsets& units = {1, 1}) {
  Walk<2> lines;
  for (int other = 0; other < input.rank; ++other) {
    if (other != axis) {
      lines.add_axis(input.shape[other],
                     {input.strides[other] * units[0], output.strides[other] * units[1]});
    }
  }
  return lines;
}

}  // namespace tenon::cpu
