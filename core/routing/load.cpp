#include "routing/load.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace tenon::core {
namespace {

std::int64_t summed_length(const Call& call) {
  const auto& labels = *static_cast<const tenon_einsum_params*>(call.params);
  const Shape& left = call.inputs.front().shape;
  std::int64_t length = 1;
  for (std::size_t axis = 0; axis < left.size(); ++axis) {
    length *= std::strchr(labels.output, labels.left[axis]) == nullptr ? left[axis] : 1;
  }
  return length;
}

/// The products behind each element of the result.
std::int64_t convolved_length(const Call& call) {
  const auto& params = *static_cast<const tenon_convolve_params*>(call.params);
  const View& second = call.inputs.back();
  if (params.kind == TENON_CONVOLVE_SIGNAL) {
    return second.numel() / (second.shape[1] * params.groups);
  }
  return second.numel() / second.shape[params.kind == TENON_CONVOLVE_RESPONSE ? 0 : 1];
}

/// The family, and the length that goes with it.
std::pair<Family, std::int64_t> classify(const Call& call) {
  switch (call.slot) {
    case TENON_SLOT_REDUCE:
    case TENON_SLOT_MEAN:
      return {Family::reduction, 1};
    case TENON_SLOT_SCAN:
      return {Family::scan, 1};
    case TENON_SLOT_GATHER:
    case TENON_SLOT_SCATTER:
    case TENON_SLOT_SEARCH:
    case TENON_SLOT_REPEAT:
    case TENON_SLOT_INTERP:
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
    case TENON_SLOT_QR:
    case TENON_SLOT_SVD: {
      const Shape& shape = call.inputs.front().shape;
      return {Family::decomposition, std::min(shape[shape.size() - 2], shape.back())};
    }
    case TENON_SLOT_CONVOLVE:
      return {Family::matmul, convolved_length(call)};
    default:
      return is_compute_bound(call.slot)
                 ? std::pair(Family::decomposition, call.inputs.front().shape.back())
                 : std::pair(Family::arithmetic, std::int64_t{1});
  }
}

}  // namespace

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
  const double work = static_cast<double>(elements) * static_cast<double>(halves ? bits : length);
  return static_cast<std::int64_t>(std::min(work, 1e18));
}

Work work_in_kernel(const Call& call, std::int64_t elements) {
  const auto [family, length] = classify(call);
  const std::int64_t counted = family == Family::matmul ? call.outputs.front().numel() : elements;
  return typed_work(call, family, amount_of(family, counted, length));
}

}  // namespace tenon::core
