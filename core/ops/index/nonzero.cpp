// From masks to positions, and between row-major positions and those along each axis.
#include <tenon/arrange.hpp>
#include <tenon/creation.hpp>
#include <tenon/elementwise.hpp>
#include <tenon/grids.hpp>
#include <tenon/reductions.hpp>
#include <tenon/reshaping.hpp>
#include <tenon/searching.hpp>
#include <tenon/views.hpp>

#include "ops/checks.hpp"
#include "ops/index/at_hand.hpp"
#include "ops/index/masks.hpp"
#include "ops/index/positions.hpp"
#include "ops/shortcuts.hpp"
#include "ops/steps.hpp"
#include "support/errors.hpp"

namespace tenon {
namespace core {
namespace {

/// Of a computed mask.
std::int64_t hit_count(const Tensor& mask) {
  const std::span<const bool> seen = at_hand<bool>(mask);
  return seen.empty() ? count_nonzero(mask).item<std::int64_t>() : count_true(seen);
}

/// The positions at which a computed vector of bools holds. Nothing if the backend has no kernel
/// for that.
Tensor hits_by_kernel(const Request& request, const Tensor& mask) {
  if (!may_have_shortcut(request, TENON_SLOT_REPEAT, mask)) {
    return {};
  }
  return by_shortcut(request, {TENON_SLOT_REPEAT, int64, {&data(mask)}}, hit_count(mask), int64);
}

/// The same along each axis, where any x is not zero.
std::vector<Tensor> hits_along_axes(const Request& request, const Tensor& x) {
  if (!may_have_shortcut(request, TENON_SLOT_REPEAT, x)) {
    return {};
  }
  const Tensor mask = computed(asarray(x, boolean));
  const Shape shape{hit_count(mask)};
  SmallVector<View, 2> outputs;
  for (int axis = 0; axis < mask.rank(); ++axis) {
    outputs.push_back(request.new_view(shape, int64));
  }
  const View& counts = data(mask);
  std::vector<Tensor> along;
  if (run_shortcut(request, {TENON_SLOT_REPEAT, {&counts, 1}, {outputs.data(), outputs.size()}})) {
    for (View& output : outputs) {
      if (shape[0] == 0) {
        settle(request, output);
      }
      along.push_back(request.result(std::move(output)));
    }
  }
  return along;
}

/// The positions at which a vector of bools holds. It is not empty.
Tensor hits_by_scan(const Request& request, const Tensor& mask) {
  const std::int64_t length = mask.numel();
  const Tensor found = cumsum(mask, 0, int64);
  const auto total = stretch_of(found, 0, length - 1, 1).item<std::int64_t>();
  // Hit number k, from 0, comes right after the last element that has k hits up to and including
  // itself. A scatter keeps just that last one.
  const Tensor after = zeros({total + 1}, int64);
  if (total != 0) {
    put_unchecked(request, after, found,
                  stretch_of(positions(request, {length + 1}), 0, 1, length));
  }
  return stretch_of(after, 0, 0, total);
}

/// The same for few hits. It looks at eight bools at a time, and then only into the words with any.
Tensor hits_by_word(const Request& request, const Tensor& mask) {
  const Tensor filled_up = concatenate({mask, zeros({8 - (mask.numel() % 8)}, boolean)});
  const Tensor words = reinterpret(filled_up, uint64);
  const Tensor occupied = flatnonzero(words);
  const Tensor hits = flatnonzero(reinterpret(take_unchecked(request, words, occupied), uint8));
  return (take_unchecked(request, occupied, hits >> 3) << 3) | (hits & 7);
}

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

Tensor masked(const Request& request, const Tensor& x, const Tensor& mask) {
  if (is_recorded(request) || !may_have_shortcut(request, TENON_SLOT_REPEAT, x)) {
    return {};
  }
  return by_shortcut(request, {TENON_SLOT_REPEAT, x.dtype(), {&data(mask), &data(x)}},
                     hit_count(computed(mask)), x.dtype());
}

}  // namespace core

using core::Composite;
using core::make_request;
using core::Request;

Tensor flatnonzero(const Tensor& x) {
  const Request request = make_request("flatnonzero", TENON_SLOT_SCAN, {&x});
  const Composite parts(request);
  if (x.numel() == 0) {
    return empty({0}, int64);
  }
  const Tensor mask = core::computed(core::as_vector(asarray(x, boolean)));
  if (Tensor hits = core::hits_by_kernel(request, mask); hits.defined()) {
    return hits;
  }
  constexpr std::int64_t long_mask = 32768;
  // On a device, counting first would mean waiting twice.
  const bool is_sparse = mask.numel() >= long_mask &&
                         core::data(mask).storage->holder() == nullptr &&
                         sum(mask).item<std::int64_t>() < mask.numel() / 16;
  return is_sparse ? core::hits_by_word(request, mask) : core::hits_by_scan(request, mask);
}

std::vector<Tensor> nonzero(const Tensor& x) {
  const Request request = make_request("nonzero", TENON_SLOT_SCAN, {&x});
  const Composite parts(request);
  if (x.rank() == 0) {
    core::fail<ShapeError>("nonzero: expected at least one axis, got a 0-d tensor");
  }
  if (x.rank() == 1) {
    return {flatnonzero(x)};
  }
  if (auto along = core::hits_along_axes(request, x); !along.empty()) {
    return along;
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
