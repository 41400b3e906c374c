#include "mpi/staging.hpp"

#include <tenon/autograd.hpp>
#include <tenon/creation.hpp>
#include <tenon/reductions.hpp>
#include <tenon/reshaping.hpp>

#include "support/errors.hpp"

namespace tenon::mpi {
namespace {

Tensor row_major(const Tensor& x) { return x.is_contiguous() ? x : copy(x); }

}  // namespace

Staged Staged::blank(const Tensor& like, const Shape& shape, DType dtype) {
  return lent(like.defined() ? empty_beside(like, shape, dtype) : empty(shape, dtype));
}

Staged Staged::copy_of(const Tensor& x) {
  Staged staged = blank(x, x.shape(), x.dtype());
  row_major(x).copy_to(staged.data(), x.dtype());
  return staged;
}

Staged Staged::lent(const Tensor& x) {
  Staged staged;
  staged.tensor_ = row_major(x);
  staged.access_ = std::make_unique<HostAccess>(staged.tensor_.access());
  staged.data_ = static_cast<std::byte*>(const_cast<void*>(staged.access_->bytes()));
  return staged;
}

Tensor Staged::release() {
  access_.reset();
  data_ = nullptr;
  return std::move(tensor_);
}

Tensor empty_beside(const Tensor& like, const Shape& shape, DType dtype) {
  if (like.shape() == shape && like.is_contiguous()) {
    return empty_like(like, dtype);
  }
  // One element, repeated, stands for the shape.
  const Tensor element = like.numel() != 0 ? like : sum(like, {}, false, like.dtype());
  return empty_like(as_strided(element, shape, Shape::filled(shape.size(), 0)), dtype);
}

Tensor values_of(std::string_view op, const Tensor& x) {
  if (!x.defined()) {
    core::fail<ValueError>("{}: expected a tensor, got none", op);
  }
  return x.detach();
}

Tensor without_derivative(const char* op, const Tensor& x, Tensor result) {
  if (!x.defined() || !x.requires_grad() || !result.defined()) {
    return result;
  }
  return autograd::apply(
      op, {x}, [&](autograd::Context&) { return std::move(result); },
      [op](const autograd::Context&, const Tensor&) -> std::vector<Tensor> {
        core::fail<GradientError>(
            "{}: a collective has no derivative; detach its input, or take the gradient of each "
            "rank's own loss and call average_gradients",
            op);
      });
}

std::int64_t axis_within(std::string_view op, std::int64_t axis, std::size_t rank) {
  const auto limit = static_cast<std::int64_t>(rank);
  if (axis < -limit || axis >= limit) {
    core::fail<AxisError>("{}: axis {} is out of range for a tensor with {} axes", op, axis, rank);
  }
  return axis < 0 ? axis + limit : axis;
}

}  // namespace tenon::mpi
