// What the functions of tenon::nn share.
#pragma once

#include <initializer_list>
#include <string_view>
#include <tenon/autograd.hpp>
#include <tenon/creation.hpp>

#include "nn/functional/checks.hpp"
#include "routing/request.hpp"

namespace tenon::nn {

using autograd::Context;
using Gradients = std::vector<Tensor>;

/// While this lives, the thread's calls are parts of the function `op`. Operands other than the
/// first may hold nothing.
class Call {
 public:
  Call(std::string_view op, std::initializer_list<const Tensor*> operands,
       tenon_slot slot = TENON_SLOT_MAP);

  /// The name for error messages.
  [[nodiscard]] std::string_view op() const { return request_.op(); }

  /// Throws DTypeError if x is complex.
  void check_real(const Tensor& x) const;
  /// A real x as float32 or float64. Nothing gives nothing.
  [[nodiscard]] Tensor widened(const Tensor& x) const;
  /// Throws ShapeError unless x has this shape, or holds nothing.
  void check_shape(std::string_view what, const Tensor& x, const Shape& shape) const;
  /// Reads integers on the host, and returns how many are `ignored`. Throws IndexError unless the
  /// others are in [0, count).
  std::int64_t check_positions(std::string_view what, const Tensor& x, std::int64_t count,
                               std::optional<std::int64_t> ignored = {}) const;

 private:
  core::Request request_;
  core::Composite parts_;
};

/// A result that was computed on `widened` operands, back in 16 bits if they all were.
Tensor narrowed_like(const Tensor& result, std::initializer_list<const Tensor*> operands);

/// Shapes a vector of channels to broadcast along the axes after them. Nothing gives nothing.
Tensor along_channels(const Tensor& vector, int axes_after);

// These two trust their int64 positions, so they read nothing back. Each is the other's derivative.

/// x at `positions` along an axis. They have the result's shape.
Tensor gather(const Tensor& x, const Tensor& positions, int axis);
/// Zeros with `length` along an axis, plus `values` at `positions`, which have their shape.
Tensor scatter(const Tensor& values, const Tensor& positions, int axis, std::int64_t length,
               bool may_repeat);

}  // namespace tenon::nn
