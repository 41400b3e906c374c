#include "autograd/geometry.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "support/small_vector.hpp"

namespace tenon::core {
namespace {

/// Finds addresses among the elements of a view that repeats none. Axes that step evenly count as
/// one, and the two parts of a complex number as one more.
class Grid {
 public:
  explicit Grid(const View& view) : lowest_(view.byte_range().first) {
    const std::int64_t unit = itemsize(part_dtype(view.dtype));
    std::int64_t packed = unit;
    const auto add = [&](std::int64_t length, std::int64_t stride) {
      if (!runs_.empty() && stride == runs_.back().stride * runs_.back().length) {
        runs_.back().length *= length;
      } else if (length != 1) {
        runs_.push_back({length, stride, packed});
      }
      packed *= length;
    };
    add(itemsize(view.dtype) / unit, unit);
    for (int axis = view.rank() - 1; axis >= 0; --axis) {
      add(view.shape[axis], view.strides[axis] * itemsize(view.dtype));
    }
    std::ranges::sort(runs_, std::greater(), [](const Run& run) { return std::abs(run.stride); });
  }

  /// A position along each run, or nothing if no element is there.
  [[nodiscard]] std::optional<Shape> find(std::int64_t address) const {
    std::int64_t rest = address - lowest_;
    Shape index;
    for (const Run& run : runs_) {
      const std::int64_t steps = rest / std::abs(run.stride);
      if (rest < 0 || steps >= run.length) {
        return std::nullopt;
      }
      rest -= steps * std::abs(run.stride);
      index.push_back(run.stride < 0 ? run.length - 1 - steps : steps);
    }
    return rest == 0 ? std::optional(index) : std::nullopt;
  }

  [[nodiscard]] bool has(const Shape& index) const {
    return std::ranges::equal(index, runs_, [](std::int64_t position, const Run& run) {
      return position >= 0 && position < run.length;
    });
  }

  /// In bytes, within a contiguous copy.
  [[nodiscard]] std::int64_t packed_offset(const Shape& index) const {
    std::int64_t offset = 0;
    for (std::size_t k = 0; k < runs_.size(); ++k) {
      offset += index[k] * runs_[k].packed_stride;
    }
    return offset;
  }

 private:
  struct Run {
    std::int64_t length;
    std::int64_t stride;  ///< In bytes.
    std::int64_t packed_stride;
  };

  std::int64_t lowest_;
  SmallVector<Run, 8> runs_;
};

/// Fills in `place`. A step along each axis of `part` must always be the same step in the grid.
bool trace(const Grid& grid, const View& part, View& place) {
  const std::optional<Shape> first = grid.find(part.offset);
  if (!first) {
    return false;
  }
  place.offset = grid.packed_offset(*first);
  Shape least = *first;
  Shape greatest = *first;
  const auto packed_step = [&](std::int64_t length,
                               std::int64_t stride) -> std::optional<std::int64_t> {
    const std::optional<Shape> second = length == 1 ? first : grid.find(part.offset + stride);
    if (!second) {
      return std::nullopt;
    }
    for (std::size_t k = 0; k < first->size(); ++k) {
      const std::int64_t reach = ((*second)[k] - (*first)[k]) * (length - 1);
      (reach < 0 ? least : greatest)[k] += reach;
    }
    return grid.packed_offset(*second) - place.offset;
  };
  const std::int64_t size = itemsize(part.dtype);
  if (is_complex(part.dtype) && packed_step(2, size / 2) != size / 2) {
    return false;
  }
  for (int axis = 0; axis < part.rank(); ++axis) {
    const std::optional<std::int64_t> step =
        packed_step(part.shape[axis], part.strides[axis] * size);
    if (!step || *step % size != 0) {
      return false;
    }
    place.strides[axis] = *step / size;
  }
  return grid.has(least) && grid.has(greatest);
}

}  // namespace

std::optional<View> place_within(const View& whole, const View& part) {
  View place{nullptr, part.dtype, part.shape, part.strides};
  if (part.numel() == 0) {
    return place;
  }
  if (part.storage != whole.storage) {
    return std::nullopt;  // A view of a variable that has been converted since.
  }
  if (whole.is_dense()) {
    const ByteRange outer = whole.byte_range();
    const ByteRange inner = part.byte_range();
    place.offset = part.offset - whole.offset;
    const bool is_inside = inner.first >= outer.first && inner.end <= outer.end;
    return is_inside ? std::optional(std::move(place)) : std::nullopt;
  }
  const bool is_found = !repeating_axis(whole) && trace(Grid(whole), part, place);
  return is_found ? std::optional(std::move(place)) : std::nullopt;
}

Tensor at_place(const Tensor& whole, const View& place) {
  const View& contiguous = data(whole);
  return view_of(whole, {contiguous.storage, place.dtype, place.shape, place.strides,
                         contiguous.offset + place.offset});
}

std::optional<int> repeating_axis(const View& view) {
  if (view.is_dense()) {
    return std::nullopt;
  }
  const Shape order = axes_by_stride(view);
  std::int64_t reach = 0;
  std::optional<int> inner;
  for (std::size_t k = order.size(); k-- > 0;) {
    const auto axis = static_cast<int>(order[k]);
    if (view.shape[axis] == 1) {
      continue;
    }
    if (std::abs(view.strides[axis]) <= reach) {
      return inner && view.shape[*inner] < view.shape[axis] ? *inner : axis;
    }
    reach += std::abs(view.strides[axis]) * (view.shape[axis] - 1);
    inner = axis;
  }
  return std::nullopt;
}

Shape axes_by_stride(const View& view) {
  Shape order = view.shape;
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(
      order, {}, [&](std::int64_t axis) { return std::pair(-std::abs(view.strides[axis]), axis); });
  return order;
}

}  // namespace tenon::core
