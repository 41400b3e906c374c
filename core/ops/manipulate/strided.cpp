// Views with strides or a dtype of the caller's choice.
#include <algorithm>
#include <numeric>
#include <tenon/reshaping.hpp>

#include "ops/checks.hpp"
#include "ops/steps.hpp"
#include "support/errors.hpp"

namespace tenon {
namespace core {
namespace {

Tensor read_only_if(bool is_read_only, Tensor view) {
  Internal::data(view).is_writable = view.is_writable() && !is_read_only;
  return view;
}

bool stays_in_storage(const View& view) {
  // Checked axis by axis, so that no sum can overflow.
  std::int64_t first = view.offset / itemsize(view.dtype);
  std::int64_t spare = ((view.storage->bytes() - view.offset) / itemsize(view.dtype)) - 1;
  for (int axis = 0; axis < view.rank(); ++axis) {
    std::int64_t reach = 0;
    if (__builtin_mul_overflow(view.shape[axis] - 1, view.strides[axis], &reach) ||
        reach < -first || reach > spare) {
      return false;
    }
    first += std::min<std::int64_t>(reach, 0);
    spare -= std::max<std::int64_t>(reach, 0);
  }
  return spare >= 0;
}

/// True if each axis steps over all that the finer ones span.
bool has_distinct_elements(const View& view) {
  Shape order = checked_axes("as_strided", {}, view.rank());
  std::ranges::sort(order, {}, [&](std::int64_t axis) { return std::abs(view.strides[axis]); });
  std::int64_t span = 1;
  for (const std::int64_t axis : order) {
    const std::int64_t step = std::abs(view.strides[axis]);
    if (view.shape[axis] > 1 && step < span) {
      return false;
    }
    span += (view.shape[axis] - 1) * step;
  }
  return true;
}

/// Changes the dtype, and the lengths and strides that are counted in it.
void resize_elements(View& view, DType dtype) {
  const std::int64_t from = itemsize(std::exchange(view.dtype, dtype));
  const std::int64_t to = itemsize(dtype);
  if (from == to) {
    return;
  }
  const int last = view.rank() - 1;
  if (last < 0 || (view.shape[last] > 1 && view.strides[last] != 1 && view.numel() != 0)) {
    fail<ValueError>("view: to change the size of elements, the last axis must be contiguous");
  }
  const auto recount = [&](std::int64_t& elements) {
    if (elements * from % to != 0) {
      fail<ValueError>("view: {} bytes are no whole number of {}", elements * from, dtype);
    }
    elements = elements * from / to;
  };
  recount(view.shape[last]);
  view.strides[last] = 1;
  for (int axis = 0; axis < last; ++axis) {
    view.strides[axis] = view.shape[axis] > 1 && view.numel() != 0 ? view.strides[axis] : 0;
    recount(view.strides[axis]);
  }
}

}  // namespace
}  // namespace core

using core::data;
using core::View;

Tensor sliding_window_view(const Tensor& x, const Shape& window, const Axes& axes) {
  constexpr std::string_view op = "sliding_window_view";
  const Shape along = axes.list().value_or(core::checked_axes(op, {}, x.rank()));
  if (along.size() != window.size()) {
    core::fail<ValueError>("{}: expected a length for each of the axes {}, got {}", op, along,
                           window);
  }
  View view = data(x);
  for (std::size_t k = 0; k < window.size(); ++k) {
    const int axis = core::checked_axis(op, along[k], x.rank());
    if (window[k] < 0 || window[k] > view.shape[axis]) {
      core::fail<ValueError>("{}: expected a window from 0 to {} along axis {}, got {}", op,
                             view.shape[axis], axis, window[k]);
    }
    view.shape[axis] -= window[k] - 1;
    view.shape.push_back(window[k]);
    view.strides.push_back(x.strides()[axis]);
  }
  core::checked_bytes(op, view.shape, view.dtype);
  return core::read_only_if(true, core::view_of(x, std::move(view)));
}

Tensor as_strided(const Tensor& x, const Shape& shape, const Shape& strides) {
  const bool is_empty = core::checked_bytes("as_strided", shape, x.dtype()) == 0;
  if (strides.size() != shape.size()) {
    core::fail<ShapeError>("as_strided: expected a stride for each axis of {}, got {}", shape,
                           strides);
  }
  View view{data(x).storage, x.dtype(), shape, strides, data(x).offset};
  for (int axis = 0; axis < view.rank(); ++axis) {
    view.strides[axis] = is_empty || shape[axis] == 1 ? 0 : strides[axis];
  }
  if (!is_empty && (x.numel() == 0 || !core::stays_in_storage(view))) {
    core::fail<ValueError>("as_strided: shape {} with strides {} reaches outside the storage",
                           shape, strides);
  }
  const bool may_repeat = !is_empty && !core::has_distinct_elements(view);
  return core::read_only_if(may_repeat, core::view_of(x, std::move(view)));
}

Tensor reinterpret(const Tensor& x, DType dtype) {
  View view = data(x);
  if (dtype == x.dtype()) {
    return core::view_of(x, std::move(view));
  }
  if (dtype == boolean || (x.dtype() == boolean && !is_integer(dtype))) {
    core::fail<DTypeError>("view: cannot see {} as {}; convert it with astype", x.dtype(), dtype);
  }
  core::resize_elements(view, dtype);
  // Memory that was the caller's is aligned only for the dtype that it came with.
  const std::intptr_t start = view.storage->is_lent() ? view.storage->address(nullptr) : 0;
  if (view.offset % itemsize(dtype) != 0 || start % itemsize(part_dtype(dtype)) != 0) {
    core::fail<ValueError>("view: the elements are not aligned for {}; view a copy", dtype);
  }
  return core::read_only_if(x.dtype() == boolean || !x.is_writable(),
                            core::view_of(core::computed(x), std::move(view)));
}

}  // namespace tenon
