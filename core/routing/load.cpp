#include "routing/load.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace tenon::core {
namespace {

bool is_bound_for_host(const Storage& storage) {
  return storage.is_on_host() ||
         (storage.state == Storage::State::deferred && storage.holder() == nullptr);
}

bool is_transcendental(const tenon_instruction& instruction) {
  const tenon_op op = instruction.op;
  return (op >= TENON_OP_EXP && op <= TENON_OP_ATANH) || op == TENON_OP_POW ||
         op == TENON_OP_ATAN2 || op == TENON_OP_LOGADDEXP;
}

Family family_of_map(const tenon_map_params& program) {
  if (program.reduction != TENON_REDUCE_NONE) {
    return Family::reduction;
  }
  const std::span code(program.instructions, program.instruction_count);
  return std::ranges::any_of(code, is_transcendental) ? Family::transcendental : Family::arithmetic;
}

std::int64_t summed_length(const Call& call) {
  const auto& labels = *static_cast<const tenon_einsum_params*>(call.params);
  const Shape& left = call.inputs.front().shape;
  std::int64_t length = 1;
  for (std::size_t axis = 0; axis < left.size(); ++axis) {
    length *= std::strchr(labels.output, labels.left[axis]) == nullptr ? left[axis] : 1;
  }
  return length;
}

/// The family, and the length that goes with it.
std::pair<Family, std::int64_t> classify(const Call& call) {
  switch (call.slot) {
    case TENON_SLOT_MAP:
      return {family_of_map(call.program()), 1};
    case TENON_SLOT_REDUCE:
    case TENON_SLOT_MEAN:
      return {Family::reduction, 1};
    case TENON_SLOT_SCAN:
      return {Family::scan, 1};
    case TENON_SLOT_GATHER:
    case TENON_SLOT_SCATTER:
      return {Family::indexing, 1};
    case TENON_SLOT_RANDN:
    case TENON_SLOT_RANDOM:
      return {Family::random, 1};
    case TENON_SLOT_SORT:
      return {Family::sort,
              call.inputs.front().shape[static_cast<const tenon_sort_params*>(call.params)->axis]};
    case TENON_SLOT_FFT:
      return {Family::fft, static_cast<const tenon_fft_params*>(call.params)->length};
    case TENON_SLOT_MATMUL:
      return {Family::matmul, call.inputs.front().shape.back()};
    case TENON_SLOT_EINSUM:
      return {Family::matmul, summed_length(call)};
    default:
      return is_compute_bound(call.slot)
                 ? std::pair(Family::decomposition, call.inputs.front().shape.back())
                 : std::pair(Family::arithmetic, std::int64_t{1});
  }
}

/// Broadcasting makes room for more work than any machine could do.
std::int64_t capped_product(std::int64_t a, std::int64_t b) {
  return static_cast<std::int64_t>(std::min(static_cast<double>(a) * static_cast<double>(b), 1e18));
}

}  // namespace

std::int64_t elements_of(const Call& call) {
  if (call.slot == TENON_SLOT_GATHER || call.slot == TENON_SLOT_SCATTER) {
    return call.inputs.back().numel();
  }
  std::int64_t elements = call.outputs.front().numel();
  for (const View& input : call.inputs) {
    elements = std::max(elements, input.numel());
  }
  return elements;
}

bool is_on_host(const Call& call) {
  return (!call.in_place || is_bound_for_host(*call.outputs.front().storage)) &&
         std::ranges::all_of(call.inputs,
                             [](const View& input) { return is_bound_for_host(*input.storage); });
}

Cargo cargo_of(const View& view, bool is_written) {
  Storage& storage = *view.storage;
  Cargo cargo{storage, is_bound_for_host(storage), storage.holder(), storage.bytes(),
              itemsize(view.dtype)};
  if (!cargo.is_on_host && cargo.holder == nullptr) {
    cargo.bytes = 0;  // It has no value yet.
  } else if (!is_written && storage.is_sliver(view.numel() * cargo.itemsize)) {
    const std::int64_t span = view.byte_range().bytes();
    cargo.bytes = storage.is_sliver(span) ? span : cargo.bytes;
  }
  return cargo;
}

void inherit_history(std::span<const View> inputs, Storage& result) {
  History& own = result.history;
  for (const View& input : inputs) {
    // The widest dtype has 16 times the bytes of the narrowest.
    if (input.storage->bytes() >= result.bytes() / 16) {
      const History& theirs = input.storage->history;
      own.calls_since_move = std::max<int>(own.calls_since_move, theirs.calls_since_move);
      own.short_trips = std::max<int>(own.short_trips, theirs.short_trips);
    }
  }
}

void count_in_history(const Call& call) {
  Storage& result = *call.outputs.front().storage;
  result.history.calls_since_move = call.in_place ? int{result.history.calls_since_move} : 0;
  inherit_history(call.inputs, result);
  result.history.note_call();
  for (const View& input : call.inputs) {
    if (input.storage.get() != &result) {
      input.storage->history.note_call();
    }
  }
}

std::int64_t amount_of(Family family, std::int64_t elements, std::int64_t length) {
  const bool halves = family == Family::sort || family == Family::fft;
  const auto bits = static_cast<std::int64_t>(std::bit_width(static_cast<std::uint64_t>(length)));
  return capped_product(elements, halves ? bits : length);
}

Work work_in(const Call& call, std::int64_t elements) {
  const auto [family, length] = classify(call);
  const View& output = call.outputs.front();
  const bool is_typed_by_output = call.inputs.empty() || is_inexact(output.dtype);
  const DType dtype = is_typed_by_output ? output.dtype : call.inputs.front().dtype;
  const std::int64_t amount =
      amount_of(family, family == Family::matmul ? output.numel() : elements, length);
  // FFTs are measured on complex numbers, and all else on real ones.
  const int complex_cost = family >= Family::matmul ? 4 : 2;
  const bool costs_more = is_complex(dtype) && family != Family::fft;
  return {family, itemsize(part_dtype(dtype)) == 8, amount * (costs_more ? complex_cost : 1)};
}

}  // namespace tenon::core
