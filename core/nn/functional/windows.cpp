#include "nn/functional/windows.hpp"

#include <algorithm>
#include <tenon/elementwise.hpp>
#include <tenon/manipulation.hpp>

#include "ops/checks.hpp"

namespace tenon::nn {

Windows::Windows(const Call& call, const Shape& input, int pooled_axes, const Shape& window,
                 const PoolOptions& options)
    : input_(input),
      padded_(input),
      output_(input),
      first_(static_cast<int>(input.size()) - pooled_axes),
      window_(for_each_axis(call.op(), "a window", window, pooled_axes, 1)),
      stride_(for_each_axis(call.op(), "a stride", options.stride.empty() ? window : options.stride,
                            pooled_axes, 1)),
      padding_(for_each_axis(call.op(), "a padding", options.padding, pooled_axes, 0)),
      dilation_(for_each_axis(call.op(), "a dilation", options.dilation, pooled_axes, 1)) {
  check_pooled_axes(call, input, pooled_axes);
  for (int axis = 0; axis < pooled_axes; ++axis) {
    const std::int64_t length = input[first_ + axis];
    const std::int64_t step = stride_[axis];
    const std::int64_t reach = (dilation_[axis] * (window_[axis] - 1)) + 1;
    if (padding_[axis] > window_[axis] / 2) {
      fail<ValueError>("{}: expected a padding of at most half the window {}, got {}", call.op(),
                       window_, padding_);
    }
    const std::int64_t room =
        length + (2 * padding_[axis]) - reach + (options.ceil_mode ? step - 1 : 0);
    if (room < 0) {
      fail<ShapeError>("{}: expected an input that holds a window of {}, got {}", call.op(),
                       window_, input);
    }
    // No window starts in the padding at the end.
    const std::int64_t last = std::min(room, length + padding_[axis] - 1) / step;
    output_[first_ + axis] = last + 1;
    padded_[first_ + axis] = std::max(length + padding_[axis], (last * step) + reach);
  }
}

void check_pooled_axes(const Call& call, const Shape& input, int pooled_axes) {
  const std::int64_t leading = std::ssize(input) - pooled_axes;
  if (leading < 1 || leading > 2 || core::count(core::part_of(input, leading, input.size())) == 0) {
    fail<ShapeError>("{}: expected an input of {} or {} axes, the last {} not empty, got {}",
                     call.op(), pooled_axes + 1, pooled_axes + 2, pooled_axes, input);
  }
}

bool Windows::may_overlap() const {
  for (std::size_t axis = 0; axis < window_.size(); ++axis) {
    if (dilation_[axis] * (window_[axis] - 1) >= stride_[axis] && output_[first_ + axis] > 1) {
      return true;
    }
  }
  return false;
}

bool Windows::is_tiling() const {
  return !may_overlap() && core::count(output_) * taps() == core::count(padded_);
}

Tensor Windows::padded(const Tensor& x, Scalar value) const {
  if (!is_padded()) {
    return x;
  }
  std::vector<Padding> widths(first_);
  for (std::size_t axis = 0; axis < window_.size(); ++axis) {
    const std::int64_t added = padded_[first_ + axis] - input_[first_ + axis];
    widths.push_back({padding_[axis], added - padding_[axis], value, value});
  }
  return pad(x, widths);
}

Tensor Windows::tap(const Tensor& padded, std::int64_t number) const {
  core::View view = core::data(padded);
  view.shape = output_;
  for (std::size_t axis = window_.size(); axis-- > 0; number /= window_[axis]) {
    std::int64_t& stride = view.strides[first_ + axis];
    const std::int64_t place = padded.numel() == 0 ? 0 : number % window_[axis];
    view.offset += place * dilation_[axis] * stride * itemsize(view.dtype);
    stride *= stride_[axis];
  }
  return core::view_of(padded, std::move(view));
}

Tensor Windows::all(const Tensor& padded) const {
  core::View view = core::data(padded);
  view.shape = core::joined(output_, window_);
  for (std::size_t axis = 0; axis < window_.size(); ++axis) {
    view.strides.push_back(view.strides[first_ + axis] * dilation_[axis]);
    view.strides[first_ + axis] *= stride_[axis];
  }
  return core::view_of(padded, std::move(view));
}

Shape Windows::window_axes() const {
  const auto rank = static_cast<std::int64_t>(output_.size());
  return window_.size() == 1 ? Shape{rank} : Shape{rank, rank + 1};
}

Tensor Windows::whole_quotient(const Tensor& x, std::int64_t y) { return floor_divide(x, y); }

Tensor Windows::starts_along(std::size_t axis) const {
  const Tensor line = arange(0, output_[first_ + axis] * stride_[axis], stride_[axis]);
  return along_channels(line, static_cast<int>(window_.size() - 1 - axis));
}

Tensor Windows::starts() const {
  return window_.size() == 1 ? starts_along(0)
                             : (starts_along(0) * padded_.back()) + starts_along(1);
}

Tensor Windows::divisors(bool counts_padding, DType dtype) const {
  Tensor product;
  for (std::size_t axis = 0; axis < window_.size() && is_padded(); ++axis) {
    const std::int64_t begin = counts_padding ? 0 : padding_[axis];
    const std::int64_t end = input_[first_ + axis] + (2 * padding_[axis]) - begin;
    const Tensor start = starts_along(axis);
    const Tensor length =
        astype(minimum(start + window_[axis], end) - maximum(start, begin), dtype);
    product = product.defined() ? product * length : length;
  }
  return product;
}

}  // namespace tenon::nn
