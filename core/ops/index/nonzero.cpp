// From masks to positions, and between row-major positions and those along each axis.
#include <tenon/arrange.hpp>
#include <tenon/creation.hpp>
#include <tenon/elementwise.hpp>
#include <tenon/grids.hpp>
#include <tenon/reductions.hpp>
#include <tenon/searching.hpp>
#include <tenon/views.hpp>

#include "ops/checks.hpp"
#include "ops/index/positions.hpp"
#include "ops/steps.hpp"
#include "support/errors.hpp"

namespace tenon {
namespace core {
namespace {

std::vector<Tensor> unravelled(Tensor flat, const Shape& shape) {
  std::vector<Tensor> along(shape.size());
  for (std::size_t axis = shape.size(); axis-- > 1;) {
    const std::int64_t length = std::max<std::int64_t>(shape[axis], 1);
    // Stored, since a division is too dear to do twice.
    Tensor rest = computed(floor_divide(flat, length));
    along[axis] = std::move(flat) - (rest * length);
    flat = std::move(rest);
  }
  if (!along.empty()) {
    along[0] = std::move(flat);
  }
  return along;
}

void check_coordinates(std::string_view op, const Tensor& positions, std::int64_t size) {
  if (positions.numel() == 0) {
    return;
  }
  const auto [least, greatest] = least_and_greatest(positions);
  if (least < 0 || greatest >= size) {
    fail<ValueError>("{}: expected positions from 0 to {}, got {}", op, size - 1,
                     least < 0 ? least : greatest);
  }
}

}  // namespace
}  // namespace core

using core::Composite;
using core::make_request;
using core::Request;

Tensor flatnonzero(const Tensor& x) {
  const Request request = make_request("flatnonzero", TENON_SLOT_SCAN, {&x});
  const Composite parts(request);
  const std::int64_t length = x.numel();
  if (length == 0) {
    return empty({0}, int64);
  }
  const Tensor found = cumsum(asarray(x, boolean), {}, int64);
  const auto total = core::stretch_of(found, 0, length - 1, 1).item<std::int64_t>();
  // Hit number k, from 0, comes right after the last element that has k hits up to and including
  // itself. A scatter keeps just that last one.
  const Tensor after = zeros({total + 1}, int64);
  if (total != 0) {
    core::put_unchecked(request, after, found, core::positions(request, {length}) + 1);
  }
  return core::stretch_of(after, 0, 0, total);
}

std::vector<Tensor> nonzero(const Tensor& x) {
  const Request request = make_request("nonzero", TENON_SLOT_SCAN, {&x});
  const Composite parts(request);
  if (x.rank() == 0) {
    core::fail<ShapeError>("nonzero: expected at least one axis, got a 0-d tensor");
  }
  return core::unravelled(flatnonzero(x), x.shape());
}

Tensor argwhere(const Tensor& x) {
  const Request request = make_request("argwhere", TENON_SLOT_SCAN, {&x});
  const Composite parts(request);
  return x.rank() == 0 ? empty({flatnonzero(x).numel(), 0}, int64) : stack(nonzero(x), 1);
}

std::vector<Tensor> unravel_index(const Tensor& positions, const Shape& shape) {
  const Request request = make_request("unravel_index", TENON_SLOT_MAP, {&positions});
  const Composite parts(request);
  const Tensor flat = core::wide_integers(request.op(), positions);
  core::check_coordinates(request.op(), flat, core::checked_bytes(request.op(), shape, uint8));
  return core::unravelled(shape.size() == 1 ? copy(flat) : flat, shape);
}

Tensor ravel_multi_index(const std::vector<Tensor>& positions, const Shape& shape,
                         OutOfRange mode) {
  const Request request = make_request("ravel_multi_index", TENON_SLOT_MAP, positions);
  const Composite parts(request);
  if (positions.size() != shape.size()) {
    core::fail<ValueError>("ravel_multi_index: expected positions for each axis of {}, got {}",
                           shape, positions.size());
  }
  const bool is_empty = core::checked_bytes(request.op(), shape, uint8) == 0;
  Tensor flat = zeros({}, int64);
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    Tensor along = core::wide_integers(request.op(), positions[axis]);
    if (mode == OutOfRange::raise || is_empty) {
      core::check_coordinates(request.op(), along, shape[axis]);
    } else {
      along = mode == OutOfRange::wrap ? along % shape[axis] : clip(along, 0, shape[axis] - 1);
    }
    flat = (std::move(flat) * shape[axis]) + std::move(along);
  }
  return flat;
}

}  // namespace tenon
