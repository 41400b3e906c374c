// Grids, and logarithmic ranges.
#include <cmath>
#include <tenon/creation.hpp>
#include <tenon/elementwise.hpp>
#include <tenon/grids.hpp>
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

/// x's elements along one of `rank` axes.
Tensor laid_along(const Tensor& x, std::size_t axis, std::size_t rank) {
  Shape shape = Shape::filled(rank, 1);
  shape[axis] = x.numel();
  return reshape(x, shape);
}

/// Worked out as multiples of start's direction, so that real and imaginary ranges stay so.
template <class Number>
Tensor geometric_range(Number start, Number stop, std::int64_t count, bool endpoint) {
  const Number direction = start / std::abs(start);
  const Tensor exponents =
      linspace(std::log10(start / direction), std::log10(stop / direction), count, endpoint);
  Tensor values = pow(10.0, exponents) * direction;
  if (count > 0) {
    values.set({0}, start);
  }
  if (count > 1 && endpoint) {
    values.set({-1}, stop);
  }
  return values;
}

}  // namespace
}  // namespace core

using core::Composite;
using core::make_request;
using core::Request;

std::vector<Tensor> meshgrid(const std::vector<Tensor>& coordinates, GridOrder order, bool sparse) {
  const Request request = make_request("meshgrid", TENON_SLOT_COPY, coordinates);
  const Composite parts(request);
  const std::size_t rank = coordinates.size();
  std::vector<Tensor> grids(rank);
  for (std::size_t k = 0; k < rank; ++k) {
    const bool is_exchanged = order == GridOrder::xy && rank > 1 && k < 2;
    grids[k] = core::laid_along(coordinates[k], is_exchanged ? 1 - k : k, rank);
  }
  grids = sparse ? grids : broadcast_arrays(grids);
  for (Tensor& grid : grids) {
    grid = copy(grid);
  }
  return grids;
}

std::vector<Tensor> cross_indices(const std::vector<Tensor>& vectors) {
  std::vector<Tensor> indices = vectors;
  for (std::size_t k = 0; k < indices.size(); ++k) {
    Tensor& index = indices[k];
    if (index.rank() != 1) {
      core::fail<ShapeError>("ix_: expected vectors, got shape {}", index.shape());
    }
    index =
        core::laid_along(index.dtype() == boolean ? flatnonzero(index) : index, k, indices.size());
  }
  return indices;
}

Tensor grid_indices(const Shape& shape, DType dtype) {
  const Request request = make_request("indices", TENON_SLOT_MAP);
  const Composite parts(request);
  Tensor result = empty(core::joined({std::ssize(shape)}, shape), dtype);
  for (std::size_t axis = 0; axis < shape.size() && result.numel() != 0; ++axis) {
    const Tensor steps = core::positions(request, {shape[axis]});
    result.set({axis}, core::laid_along(steps, axis, shape.size()));
  }
  return result;
}

Tensor logspace(Scalar start, Scalar stop, std::int64_t count, bool endpoint, double base,
                std::optional<DType> dtype) {
  const Request request = make_request("logspace", TENON_SLOT_MAP);
  const Composite parts(request);
  return asarray(pow(base, linspace(start, stop, count, endpoint)), dtype);
}

Tensor geomspace(Scalar start, Scalar stop, std::int64_t count, bool endpoint,
                 std::optional<DType> dtype) {
  using Complex = std::complex<double>;
  const Request request = make_request("geomspace", TENON_SLOT_MAP);
  const Composite parts(request);
  if (!start.as<bool>() || !stop.as<bool>()) {
    core::fail<ValueError>("geomspace: expected ends that are not 0");
  }
  if (is_complex(std::max({start.dtype(), stop.dtype(), dtype.value_or(float64)}))) {
    return asarray(core::geometric_range(start.as<Complex>(), stop.as<Complex>(), count, endpoint),
                   dtype);
  }
  return asarray(core::geometric_range(start.as<double>(), stop.as<double>(), count, endpoint),
                 dtype);
}

}  // namespace tenon
