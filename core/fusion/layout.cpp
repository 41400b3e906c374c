#include "fusion/layout.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "tensor/internal.hpp"

namespace tenon::core {
namespace {

bool repeats(const View& view) {
  for (int axis = 0; axis < view.rank(); ++axis) {
    if (view.strides[axis] == 0 && view.shape[axis] != 1) {
      return true;
    }
  }
  return false;
}

}  // namespace

Shape nesting_of(const View& view) {
  Shape axes = view.shape;
  std::iota(axes.begin(), axes.end(), 0);
  std::ranges::sort(axes, {}, [&](std::int64_t axis) {
    return std::pair(view.shape[axis] == 1 ? INT64_MIN : -std::abs(view.strides[axis]), axis);
  });
  return axes;
}

void follow_operands(const Step& step, View& result) {
  Shape axes;
  for (const Term& term : step.terms()) {
    if (term.tensor == nullptr || term.tensor->elements != result.numel() ||
        repeats(*term.tensor)) {
      continue;
    }
    if (term.tensor->is_contiguous || term.tensor->rank() != result.rank()) {
      return;
    }
    const Shape own = nesting_of(*term.tensor);
    if (!axes.empty() && own != axes) {
      return;
    }
    axes = own;
  }
  std::int64_t stride = 1;
  for (std::size_t k = axes.size(); k-- > 0;) {
    result.strides[axes[k]] = stride;
    stride *= result.shape[axes[k]];
  }
}

View reordered(const View& view, const Shape& axes) {
  View result = view;
  for (std::size_t k = 0; k < axes.size(); ++k) {
    result.shape[k] = view.shape[axes[k]];
    result.strides[k] = view.strides[axes[k]];
  }
  return result;
}

}  // namespace tenon::core
