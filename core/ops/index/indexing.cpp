// NumPy's indexing, to read and to write.
#include <tenon/arrange.hpp>
#include <tenon/creation.hpp>
#include <tenon/elementwise.hpp>
#include <tenon/writing.hpp>

#include "ops/assign.hpp"
#include "ops/checks.hpp"
#include "ops/index/element.hpp"
#include "ops/index/few.hpp"
#include "ops/index/lookup.hpp"
#include "ops/index/masks.hpp"
#include "ops/index/positions.hpp"
#include "ops/index/values.hpp"
#include "ops/take.hpp"

namespace tenon {
namespace core {
namespace {

Request request_with_indices(std::string_view op, tenon_slot slot, const Subscript& subscript,
                             const Tensor* value) {
  if (subscript.tensors.size() == 1) {
    return make_request(op, slot, {&subscript.view, subscript.tensors.front(), value});
  }
  SmallVector<const Tensor*, 6> operands(subscript.tensors.begin(), subscript.tensors.end());
  operands.insert(operands.begin(), &subscript.view);
  operands.push_back(value);
  return make_request(op, slot, std::span(operands.data(), operands.size()));
}

Tensor read_picked(const Subscript& subscript) {
  const Request request = request_with_indices("index", TENON_SLOT_GATHER, subscript, nullptr);
  const Composite parts(request);
  const Tensor& first = *subscript.tensors.front();
  if (first.dtype() == boolean && first.shape() == subscript.view.shape()) {
    if (Tensor kept = masked(request, subscript.view, first); kept.defined()) {
      return kept;
    }
  }
  const Lookup lookup = lookup_for(request, subscript);
  return take_along(request, lookup.source, lookup.indices, lookup.axis);
}

/// `x[mask] = value` as one `where`, which reads nothing back. That takes a value that is the same
/// wherever the mask holds. It rewrites all of x, so it does not pay if the mask picks long rows.
bool write_through_mask(const Request& request, const Subscript& subscript, const Operand& value) {
  constexpr std::int64_t longest_row = 16;
  const Tensor& mask = *subscript.tensors.front();
  const Tensor& target = subscript.view;
  if (subscript.tensors.size() != 1 || mask.dtype() != boolean || mask.numel() == 0 ||
      target.numel() / mask.numel() > longest_row) {
    return false;
  }
  const int end = subscript.place + std::max(mask.rank(), 1);
  const Shape row = part_of(target.shape(), end, target.rank());
  if (const Tensor* given = value.tensor(); given != nullptr && given->rank() > std::ssize(row)) {
    return false;
  }
  const WrittenValue written(request.op(), value, target.dtype(), target.rank());
  check_broadcasts(request.op(), written.shape(), row);
  where(with_trailing_axes(mask, row.size()), written.operand(), target, target);
  return true;
}

/// `put`, with the value converted as by `assign`.
void write_along(const Request& request, const Tensor& target, const Tensor& indices,
                 const Operand& value, int axis, bool accumulate) {
  const int rank = data(target).rank() - 1 + data(indices).rank();
  if (const Tensor* given = value.tensor();
      given != nullptr && data(*given).dtype == data(target).dtype && data(*given).rank() <= rank) {
    put_along(request, target, indices, value, axis, accumulate);
    return;
  }
  const WrittenValue written(request.op(), value, target.dtype(), rank);
  put_along(request, target, indices, written.operand(), axis, accumulate);
}

void write_picked(std::string_view op, const Subscript& subscript, const Operand& value,
                  bool accumulate) {
  const Request request = request_with_indices(op, TENON_SLOT_SCATTER, subscript, value.tensor());
  const Composite parts(request);
  check_writable(op, subscript.view);
  if (!accumulate && write_through_mask(request, subscript, value)) {
    return;
  }
  const auto [target, indices, axis] = lookup_for(request, subscript);
  write_along(request, target, indices, value, axis, accumulate);
}

/// The commonest tensor index: one of integers, for the first axis. Otherwise null.
const Tensor* lone_positions(const Tensor& x, std::span<const Index> indices) {
  const Tensor* lone = indices.size() == 1 ? indices[0].tensor() : nullptr;
  return lone != nullptr && is_integer(data(*lone).dtype) && data(x).rank() != 0 ? lone : nullptr;
}

/// `...` or `:`.
bool picks_all(const Index& index, int rank) {
  const Slice& range = index.range();
  return index.kind() == Index::Kind::ellipsis || (index.kind() == Index::Kind::slice && rank > 0 &&
                                                   !range.start && !range.stop && range.step == 1);
}

}  // namespace
}  // namespace core

Index::Index(Tensor tensor)
    : kind_(Kind::tensor), tensor_(std::make_shared<const Tensor>(std::move(tensor))) {}

Tensor Tensor::at(std::span<const Index> indices) const {
  if (Tensor element = core::read_element_directly(*this, indices); element.defined()) {
    return element;
  }
  if (Tensor few = core::read_few(*this, indices); few.defined()) {
    return few;
  }
  if (const Tensor* lone = core::lone_positions(*this, indices)) {
    const core::Request request = core::make_request("index", TENON_SLOT_GATHER, {this, lone});
    const core::Composite parts(request);
    return core::take_along(request, *this, *lone, 0);
  }
  core::Subscript subscript = core::subscript_of(*this, indices);
  if (!subscript.tensors.empty()) {
    return core::read_picked(subscript);
  }
  if (subscript.view.rank() != 0 || subscript.has_ellipsis) {
    return std::move(subscript.view);
  }
  Tensor element = tenon::copy(subscript.view);
  element.data_->is_element_copy = true;
  return element;
}

void Tensor::set(std::span<const Index> indices, Operand value) const {
  if (core::write_element_directly(*this, indices, value) ||
      core::write_few(*this, indices, value)) {
    return;
  }
  if (indices.size() == 1 && core::picks_all(indices.front(), rank())) {
    core::assign("assign", *this, value);
    return;
  }
  if (const Tensor* lone = core::lone_positions(*this, indices)) {
    const core::Request request =
        core::make_request("assign", TENON_SLOT_SCATTER, {this, lone, value.tensor()});
    const core::Composite parts(request);
    core::check_writable("assign", *this);
    core::write_along(request, *this, *lone, value, 0, false);
    return;
  }
  const core::Subscript subscript = core::subscript_of(*this, indices);
  if (subscript.tensors.empty()) {
    core::assign("assign", subscript.view, value);
  } else {
    core::write_picked("assign", subscript, value, false);
  }
}

void Tensor::set(std::initializer_list<Index> indices, Operand value) const {
  set(std::span(indices.begin(), indices.end()), std::move(value));
}

void add_at(const Tensor& x, std::span<const Index> indices, Operand values) {
  const core::Subscript subscript = core::subscript_of(x, indices);
  if (!subscript.tensors.empty()) {
    core::write_picked("add_at", subscript, values, true);
    return;
  }
  const Tensor& target = subscript.view;
  const core::Request request = core::make_request("add_at", TENON_SLOT_MAP, {&x, values.tensor()});
  const core::Composite parts(request);
  add(target, core::WrittenValue("add_at", values, x.dtype(), target.rank()).operand(), target);
}

void add_at(const Tensor& x, std::initializer_list<Index> indices, Operand values) {
  add_at(x, std::span(indices.begin(), indices.end()), std::move(values));
}

}  // namespace tenon
