#include "ops/index/lookup.hpp"

#include <tenon/creation.hpp>
#include <tenon/searching.hpp>
#include <tenon/views.hpp>

#include "ops/checks.hpp"
#include "ops/index/positions.hpp"
#include "ops/steps.hpp"
#include "support/errors.hpp"

namespace tenon::core {
namespace {

/// With `axes` axes from `first` as one. Empty if the strides do not allow it.
std::optional<View> with_axes_merged(const View& view, int first, int axes) {
  Shape shape = part_of(view.shape, 0, first);
  shape.push_back(count(part_of(view.shape, first, first + axes)));
  return reshaped(view, joined(shape, part_of(view.shape, first + axes, view.rank())));
}

/// One tensor of integers for each of some neighbouring axes of a view.
class Picks {
 public:
  Picks(const Request& request, const Subscript& subscript)
      : request_(request), owner_(subscript.view), view_(data(owner_)), place_(subscript.place) {
    for (const Tensor* index : subscript.tensors) {
      if (index->dtype() == boolean) {
        add_mask(*index);
      } else {
        add(*index, false);
      }
    }
  }

  Lookup lookup() {
    if (lines_.size() == 1) {
      return {view_of(owner_, view_), lines_[0].indices, place_};
    }
    check_ranges();
    if (count(shape_) == 0) {
      view_ = narrowed(view_, place_, 0, 0);
    }
    std::optional<View> merged = with_axes_merged(view_, place_, picked());
    if (!merged) {
      return by_address();
    }
    const Shape strides = dense_strides(part_of(view_.shape, place_, place_ + picked()));
    return {view_of(owner_, std::move(*merged)), weighted_sum(strides), place_};
  }

 private:
  struct Line {
    Tensor indices;
    bool is_checked;
  };

  [[nodiscard]] int picked() const { return static_cast<int>(lines_.size()); }

  void add(Tensor indices, bool is_checked) {
    try {
      broadcast_with(request_.op(), shape_, indices.shape());
    } catch (const ShapeError&) {
      fail<IndexError>("{}: expected indices that broadcast together, got shapes {} and {}",
                       request_.op(), shape_, indices.shape());
    }
    lines_.push_back({std::move(indices), is_checked});
  }

  void add_mask(const Tensor& mask) {
    if (auto merged = with_axes_merged(view_, place_ + picked(), std::max(mask.rank(), 1))) {
      view_ = std::move(*merged);
      add(flatnonzero(mask), true);
      return;
    }
    for (Tensor& along_axis : nonzero(mask)) {
      add(std::move(along_axis), true);
    }
  }

  /// As in NumPy, indices that broadcast to nothing may be anything, unless they are 0-d.
  void check_ranges() {
    for (int line = 0; line < picked(); ++line) {
      auto& [indices, is_checked] = lines_[line];
      if (is_checked || (count(shape_) == 0 && indices.rank() != 0)) {
        indices = asarray(indices, int64);
      } else {
        indices = positions_within(request_.op(), indices, view_.shape[place_ + line]);
      }
    }
  }

  Tensor weighted_sum(const Shape& weights) {
    Tensor total;
    for (int line = 0; line < picked(); ++line) {
      Tensor term = std::move(lines_[line].indices);
      term = weights[line] == 1 ? std::move(term) : std::move(term) * weights[line];
      total = line == 0 ? std::move(term) : std::move(total) + std::move(term);
    }
    return total;
  }

  /// Looks each element up in all the memory that the view spans, so that the cost follows the
  /// result's size and not the source's.
  Lookup by_address() {
    const ByteRange range = view_.byte_range();
    const std::int64_t size = itemsize(view_.dtype);
    const int end = place_ + picked();
    Tensor addresses = weighted_sum(part_of(view_.strides, place_, end));
    if (view_.offset != range.first) {
      addresses = std::move(addresses) + ((view_.offset - range.first) / size);
    }
    const auto steps_along = [&](int axis) {
      return positions(request_, {view_.shape[axis]}) * view_.strides[axis];
    };
    for (int axis = end; axis < view_.rank(); ++axis) {
      addresses = with_trailing_axes(addresses, 1) + steps_along(axis);
    }
    for (int axis = place_ - 1; axis >= 0; --axis) {
      addresses = with_trailing_axes(steps_along(axis), addresses.rank()) + addresses;
    }
    View span{view_.storage, view_.dtype, {range.bytes() / size}, {1}, range.first};
    return {view_of(owner_, std::move(span)), std::move(addresses), 0};
  }

  const Request& request_;
  const Tensor& owner_;
  View view_;
  int place_;
  SmallVector<Line, 4> lines_;
  Shape shape_;  ///< What the lines broadcast to.
};

}  // namespace

Lookup lookup_for(const Request& request, const Subscript& subscript) {
  const Tensor& first = *subscript.tensors.front();
  if (subscript.tensors.size() == 1 && first.dtype() != boolean) {
    return {subscript.view, first, subscript.place};
  }
  return Picks(request, subscript).lookup();
}

}  // namespace tenon::core
