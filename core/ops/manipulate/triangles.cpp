// Triangles and diagonals of matrices.
#include <algorithm>
#include <tenon/creation.hpp>
#include <tenon/elementwise.hpp>
#include <tenon/grids.hpp>
#include <tenon/manipulation.hpp>
#include <tenon/searching.hpp>
#include <tenon/views.hpp>

#include "ops/index/positions.hpp"
#include "ops/steps.hpp"
#include "support/errors.hpp"

namespace tenon {
namespace core {
namespace {

enum class Triangle { lower, upper };

Tensor triangle_mask(const Request& request, Triangle triangle, std::int64_t rows,
                     std::int64_t columns, std::int64_t k) {
  checked_bytes(request.op(), {rows, columns}, boolean);
  if (rows > INT64_MAX - columns) {
    fail<ShapeError>("{}: a shape of ({}, {}) is too large", request.op(), rows, columns);
  }
  // Each row is the one before, moved by a place, so all are windows on one vector.
  const Tensor offsets = positions(request, {rows + columns});
  const std::int64_t boundary = rows + std::clamp(k, -rows, columns);
  const Tensor line = triangle == Triangle::lower ? offsets <= boundary : offsets >= boundary;
  const std::int64_t start = columns == 0 ? 0 : rows;
  return view_of(line, {data(line).storage, boolean, {rows, columns}, {-1, 1}, start});
}

Tensor kept_triangle(std::string_view op, Triangle triangle, const Tensor& x, std::int64_t k) {
  const Request request = make_request(op, TENON_SLOT_MAP, {&x});
  const Composite parts(request);
  if (x.rank() == 0) {
    fail<ShapeError>("{}: expected at least one axis, got a 0-d tensor", op);
  }
  const std::int64_t rows = x.size(x.rank() == 1 ? -1 : -2);
  return where(triangle_mask(request, triangle, rows, x.size(-1), k), x, false);
}

std::vector<Tensor> triangle_indices(std::string_view op, Triangle triangle, std::int64_t rows,
                                     std::int64_t k, std::optional<std::int64_t> columns) {
  const Request request = make_request(op, TENON_SLOT_SCAN);
  const Composite parts(request);
  return nonzero(triangle_mask(request, triangle, rows, columns.value_or(rows), k));
}

}  // namespace
}  // namespace core

using core::Triangle;

Tensor tri(std::int64_t rows, std::optional<std::int64_t> columns, std::int64_t k, DType dtype) {
  const core::Request request = core::make_request("tri", TENON_SLOT_MAP);
  const core::Composite parts(request);
  return astype(core::triangle_mask(request, Triangle::lower, rows, columns.value_or(rows), k),
                dtype);
}

Tensor tril(const Tensor& x, std::int64_t k) {
  return core::kept_triangle("tril", Triangle::lower, x, k);
}

Tensor triu(const Tensor& x, std::int64_t k) {
  return core::kept_triangle("triu", Triangle::upper, x, k);
}

std::vector<Tensor> tril_indices(std::int64_t rows, std::int64_t k,
                                 std::optional<std::int64_t> columns) {
  return core::triangle_indices("tril_indices", Triangle::lower, rows, k, columns);
}

std::vector<Tensor> triu_indices(std::int64_t rows, std::int64_t k,
                                 std::optional<std::int64_t> columns) {
  return core::triangle_indices("triu_indices", Triangle::upper, rows, k, columns);
}

Tensor diagflat(const Tensor& x, std::int64_t k) {
  const core::Request request = core::make_request("diagflat", TENON_SLOT_MAP, {&x});
  const core::Composite parts(request);
  std::int64_t size = 0;
  if (k < 0 ? __builtin_sub_overflow(x.numel(), k, &size)
            : __builtin_add_overflow(x.numel(), k, &size)) {
    core::fail<ShapeError>("{}: the size for diagonal {} overflows 64 bits", request.op(), k);
  }
  Tensor result = zeros({size, size}, x.dtype());
  diagonal(result, k).assign(reshape(x, {-1}));
  return result;
}

Tensor diag(const Tensor& x, std::int64_t k) {
  if (x.rank() != 1 && x.rank() != 2) {
    core::fail<ShapeError>("diag: expected a vector or a matrix, got shape {}", x.shape());
  }
  return x.rank() == 1 ? diagflat(x, k) : diagonal(x, k);
}

}  // namespace tenon
