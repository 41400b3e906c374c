// The windows that pooling slides over a tensor's last axes.
#pragma once

#include <tenon/nn/functional.hpp>

#include "nn/functional/call.hpp"

namespace tenon::nn {

/// Throws ShapeError unless the input has channels, perhaps a batch, and elements to pool.
void check_pooled_axes(const Call& call, const Shape& input, int pooled_axes);

/// Its views record nothing, so they serve within custom functions.
class Windows {
 public:
  /// Throws for an input or options that do not fit.
  Windows(const Call& call, const Shape& input, int pooled_axes, const Shape& window,
          const PoolOptions& options);

  [[nodiscard]] const Shape& output_shape() const { return output_; }
  /// The input's, with all that the windows reach beyond it.
  [[nodiscard]] const Shape& padded_shape() const { return padded_; }
  [[nodiscard]] bool is_padded() const { return padded_ != input_; }
  [[nodiscard]] bool may_overlap() const;
  /// Whether each element of the padded input is in exactly one window.
  [[nodiscard]] bool is_tiling() const;
  /// The elements of one window, each of which is a tap.
  [[nodiscard]] std::int64_t taps() const { return core::count(window_); }
  /// The number of leading axes, which are not pooled.
  [[nodiscard]] int first_axis() const { return first_; }

  /// x itself if nothing has to be added. This records gradients.
  [[nodiscard]] Tensor padded(const Tensor& x, Scalar value) const;

  /// One tap of every window, in the output's shape.
  [[nodiscard]] Tensor tap(const Tensor& padded, std::int64_t number) const;
  /// The output's axes, and then `window_axes`.
  [[nodiscard]] Tensor all(const Tensor& padded) const;
  [[nodiscard]] Shape window_axes() const;

  // Row-major positions within one padded channel.

  /// Of each window's first tap.
  [[nodiscard]] Tensor starts() const;
  /// Of a tap, from the first. `Number` is an integer, or a tensor of them.
  template <class Number>
  [[nodiscard]] Number offset(const Number& number) const {
    const std::int64_t last_step = dilation_.back();
    if (window_.size() == 1) {
      return number * last_step;
    }
    const Number column = number % window_[1];
    return (whole_quotient(number, window_[1]) * (dilation_[0] * padded_.back())) +
           (column * last_step);
  }

  /// How many elements each window's average counts: a tensor that broadcasts to the output, or
  /// nothing if that is always `taps`.
  [[nodiscard]] Tensor divisors(bool counts_padding, DType dtype) const;

 private:
  static std::int64_t whole_quotient(std::int64_t x, std::int64_t y) { return x / y; }
  static Tensor whole_quotient(const Tensor& x, std::int64_t y);
  /// Where the windows start along a pooled axis, shaped to broadcast to the output.
  [[nodiscard]] Tensor starts_along(std::size_t axis) const;

  Shape input_;
  Shape padded_;
  Shape output_;
  int first_;
  // One for each pooled axis.
  Shape window_;
  Shape stride_;
  Shape padding_;
  Shape dilation_;
};

}  // namespace tenon::nn
