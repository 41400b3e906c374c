// Writes that are compositions of indexing.
#include <algorithm>
#include <tenon/elementwise.hpp>
#include <tenon/manipulation.hpp>
#include <tenon/views.hpp>
#include <tenon/writing.hpp>

#include "ops/assign.hpp"
#include "ops/checks.hpp"
#include "ops/index/positions.hpp"
#include "ops/index/values.hpp"
#include "ops/promotion.hpp"
#include "ops/steps.hpp"
#include "support/errors.hpp"

namespace tenon {

using core::Composite;
using core::make_request;
using core::Request;

void put_along_axis(const Tensor& x, const Tensor& indices, Operand values, std::int64_t axis) {
  const Request request =
      make_request("put_along_axis", TENON_SLOT_SCATTER, {&x, &indices, values.tensor()});
  const Composite parts(request);
  const int along = core::checked_axis(request.op(), axis, x.rank());
  if (indices.rank() != x.rank()) {
    core::fail<ShapeError>("put_along_axis: expected indices of the tensor's rank, got {} and {}",
                           x.shape(), indices.shape());
  }
  if (!is_integer(indices.dtype())) {
    core::fail<IndexError>("put_along_axis: expected integer indices, got {}", indices.dtype());
  }
  std::vector<Index> all;
  all.reserve(x.rank());
  for (int other = 0; other < x.rank(); ++other) {
    all.emplace_back(other == along
                         ? indices
                         : core::with_trailing_axes(core::positions(request, {x.shape()[other]}),
                                                    x.rank() - 1 - other));
  }
  x.set(all, std::move(values));
}

void fill_diagonal(const Tensor& x, Operand values) {
  const Request request = make_request("fill_diagonal", TENON_SLOT_MAP, {&x, values.tensor()});
  const Composite parts(request);
  if (x.rank() < 2 || (x.rank() > 2 && std::ranges::count(x.shape(), x.shape()[0]) != x.rank())) {
    core::fail<ShapeError>("fill_diagonal: expected a matrix, or axes of one length, got {}",
                           x.shape());
  }
  Tensor line = diagonal(x);
  while (line.rank() > 1) {
    line = diagonal(line);
  }
  if (values.tensor() == nullptr) {
    core::assign(request.op(), line, values);
    return;
  }
  Tensor flat = reshape(*values.tensor(), {-1});
  if (flat.numel() == 0) {
    return;
  }
  if (flat.numel() != 1 && flat.numel() != line.numel()) {
    flat = resize(flat, line.shape());
  }
  core::assign(request.op(), line, flat);
}

void copyto(const Tensor& x, Operand source, Operand condition) {
  const Request request = core::request_for("copyto", std::array{source, condition}, &x);
  const Composite parts(request);
  core::check_output(request.op(), x,
                     source.tensor() != nullptr
                         ? source.tensor()->dtype()
                         : core::common_dtype(std::array{Operand(x), source}));
  if (condition.tensor() == nullptr && condition.scalar().as<bool>()) {
    core::assign(request.op(), x, source);
    return;
  }
  where(condition, core::WrittenValue(request.op(), source, x.dtype(), x.rank()).operand(), x, x);
}

}  // namespace tenon
