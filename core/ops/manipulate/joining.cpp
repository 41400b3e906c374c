// Adding and removing slices.
#include <algorithm>
#include <tenon/arrange.hpp>
#include <tenon/creation.hpp>
#include <tenon/manipulation.hpp>
#include <tenon/reshaping.hpp>
#include <tenon/searching.hpp>
#include <tenon/views.hpp>

#include "ops/checks.hpp"
#include "ops/index/positions.hpp"
#include "ops/steps.hpp"
#include "support/errors.hpp"

namespace tenon {
namespace core {
namespace {

/// Along `axis`, or the last one of the first tensor if it has fewer.
Tensor join_as(std::string_view op, Tensor (*shaped)(const Tensor&), std::vector<Tensor> tensors,
               int axis) {
  if (tensors.empty()) {
    fail<ValueError>("{}: expected at least one tensor", op);
  }
  const Request request = make_request(op, TENON_SLOT_CONCATENATE, tensors);
  const Composite parts(request);
  std::ranges::transform(tensors, tensors.begin(), shaped);
  return concatenate(tensors, std::min(axis, tensors.front().rank() - 1));
}

Tensor as_columns(const Tensor& x) { return x.rank() < 2 ? reshape(x, {x.numel(), 1}) : x; }

/// x with `removed` slices from `start` replaced by `middle`, if that holds anything.
Tensor spliced(const Tensor& x, int axis, std::int64_t start, std::int64_t removed,
               const Tensor& middle) {
  const std::int64_t rest = start + removed;
  std::vector<Tensor> pieces{stretch_of(x, axis, 0, start),
                             stretch_of(x, axis, rest, x.shape()[axis] - rest)};
  if (middle.defined()) {
    pieces.insert(pieces.begin() + 1, middle);
  }
  return concatenate(pieces, axis);
}

Tensor insert_at_one(const Tensor& x, const Tensor& position, Tensor values, int axis) {
  while (values.rank() < x.rank()) {
    values = expand_dims(values, 0);
  }
  // As `x[:, 0] = values` would take them, and not `x[:, [0]] = values`.
  values = position.rank() == 0 ? moveaxis(values, 0, axis) : values;
  Shape shape = x.shape();
  shape[axis] = values.shape()[axis];
  const Tensor middle = empty(shape, x.dtype());
  middle.assign(values);
  return spliced(x, axis, position.item<std::int64_t>(), 0, middle);
}

Tensor insert_at_many(const Request& request, const Tensor& x, const Tensor& before,
                      const Tensor& values, int axis) {
  // Each lands further on by the number that go in ahead of it.
  const Tensor ahead = empty_like(before);
  put_unchecked(request, ahead, argsort(before), positions(request, before.shape()));
  const Tensor places = before + ahead;
  Shape shape = x.shape();
  shape[axis] += places.numel();
  const Tensor is_old = ones({shape[axis]}, boolean);
  put_unchecked(request, is_old, places, zeros({}, boolean));

  Tensor result = empty(shape, x.dtype());
  std::vector<Index> indices(axis + 1, slice());
  indices.back() = places;
  result.set(indices, values);
  indices.back() = is_old;
  result.set(indices, x);
  return result;
}

}  // namespace
}  // namespace core

using core::Composite;
using core::make_request;
using core::Request;

Tensor hstack(const std::vector<Tensor>& tensors) {
  return core::join_as("hstack", atleast_1d, tensors, 1);
}

Tensor vstack(const std::vector<Tensor>& tensors) {
  return core::join_as("vstack", atleast_2d, tensors, 0);
}

Tensor dstack(const std::vector<Tensor>& tensors) {
  return core::join_as("dstack", atleast_3d, tensors, 2);
}

Tensor column_stack(const std::vector<Tensor>& tensors) {
  return core::join_as("column_stack", core::as_columns, tensors, 1);
}

Tensor append(const Tensor& x, const Tensor& values, std::optional<std::int64_t> axis) {
  const Request request = make_request("append", TENON_SLOT_CONCATENATE, {&x, &values});
  const Composite parts(request);
  return axis ? concatenate({x, values}, *axis)
              : concatenate({reshape(x, {-1}), reshape(values, {-1})});
}

Tensor insert(const Tensor& x, const Tensor& positions, const Tensor& values,
              std::optional<std::int64_t> axis) {
  const Request request = make_request("insert", TENON_SLOT_CONCATENATE, {&x, &positions, &values});
  const Composite parts(request);
  const Tensor source = axis ? x : reshape(x, {-1});
  const int along = core::checked_axis("insert", axis.value_or(0), source.rank());
  const bool is_mask = positions.dtype() == boolean;
  if (positions.rank() > 1 || (is_mask && positions.rank() == 0)) {
    core::fail<ShapeError>("insert: expected an integer or a vector, got {} of shape {}",
                           positions.dtype(), positions.shape());
  }
  const Tensor before = core::positions_within(
      "insert", is_mask ? flatnonzero(positions) : positions, source.shape()[along], true);
  return before.numel() == 1 ? core::insert_at_one(source, before, values, along)
                             : core::insert_at_many(request, source, before, values, along);
}

Tensor erase(const Tensor& x, const Index& which, std::optional<std::int64_t> axis) {
  const Tensor* picks = which.tensor();
  const Request request = make_request("delete", TENON_SLOT_GATHER, {&x, picks});
  const Composite parts(request);
  const Tensor source = axis ? x : reshape(x, {-1});
  const int along = core::checked_axis("delete", axis.value_or(0), source.rank());
  const std::int64_t length = source.shape()[along];
  if (which.kind() == Index::Kind::integer) {
    const Tensor start = core::positions_within("delete", array(which.position()), length);
    return core::spliced(source, along, start.item<std::int64_t>(), 1, {});
  }
  if (picks != nullptr && picks->dtype() == boolean && picks->shape() != Shape{length}) {
    core::fail<ShapeError>("delete: expected a mask of shape ({},), got {}", length,
                           picks->shape());
  }
  if (picks == nullptr && which.kind() != Index::Kind::slice) {
    core::fail<IndexError>("delete: expected an integer, a slice or a tensor");
  }
  const Tensor stays = ones({length}, boolean);
  stays.set({which}, false);
  return compress(stays, source, along);
}

}  // namespace tenon
