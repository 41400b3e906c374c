// What `auto` weighs: how much work a call is, and where its operands are.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

#include "routing/call.hpp"

namespace tenon::core {

inline bool is_compute_bound(tenon_slot slot) {
  return slot == TENON_SLOT_MATMUL || slot == TENON_SLOT_EINSUM || slot == TENON_SLOT_FFT ||
         slot == TENON_SLOT_CHOLESKY || slot == TENON_SLOT_SOLVE || slot == TENON_SLOT_INV ||
         slot == TENON_SLOT_DET || (slot >= TENON_SLOT_LU && slot <= TENON_SLOT_CONVOLVE);
}

/// Whether the host has the value, or will have.
inline bool is_bound_for_host(const Storage& storage) {
  return storage.is_on_host() ||
         (storage.state == Storage::State::deferred && storage.holder() == nullptr);
}

/// Enough to decide on a call whose operands are all in one place, as most are.
struct Load {
  explicit Load(const Call& call) {
    if (call.slot == TENON_SLOT_GATHER || call.slot == TENON_SLOT_SCATTER) {
      elements = call.inputs.back().numel();
    } else if (call.slot == TENON_SLOT_MAP && !call.inputs.empty()) {
      elements = call.inputs.front().numel();
    } else {
      elements = call.outputs.front().numel();
      for (const View& input : call.inputs) {
        elements = std::max(elements, input.numel());
      }
    }
    if (call.in_place || !call.inputs.empty()) {
      const Storage& first = *(call.in_place ? call.outputs : call.inputs).front().storage;
      is_on_host = is_bound_for_host(first);
      holder = first.holder();
    }
    for (const View& input : call.inputs.subspan(call.in_place || call.inputs.empty() ? 0 : 1)) {
      is_on_host = is_on_host && is_bound_for_host(*input.storage);
      holder = holder != nullptr && holder == input.storage->holder() ? holder : nullptr;
    }
  }

  std::int64_t elements;     ///< Of the largest operand or result, or else the number of indices.
  bool is_on_host = true;    ///< Every operand is.
  Device* holder = nullptr;  ///< A device that has every operand.
};

/// A value that a call reads, or writes in place.
struct Cargo {
  Storage& storage;
  bool is_on_host;
  Device* holder;
  std::int64_t bytes;  ///< That would move with it.
  std::int64_t itemsize;
};

Cargo cargo_of(const View& view, bool is_written);

template <class Visit>
void for_each_cargo(const Call& call, const Visit& visit) {
  const Storage* written = call.in_place ? call.outputs.front().storage.get() : nullptr;
  if (call.in_place) {
    visit(cargo_of(call.outputs.front(), true));
  }
  const Storage* last = nullptr;
  for (const View& input : call.inputs) {
    if (input.storage.get() != written && input.storage.get() != last) {
      visit(cargo_of(input, false));
    }
    last = input.storage.get();
  }
}

/// A result takes on the trips of the operands that are about as large as it is.
void inherit_history(std::span<const View> inputs, Storage& result);
/// The same for a call that has run, which is also counted.
void count_in_history(const Call& call);

/// Ops that cost about the same for the same amount of work.
enum class Family {
  arithmetic,
  transcendental,
  reduction,
  scan,
  indexing,
  random,
  // The work of these grows faster than their elements.
  sort,
  fft,
  matmul,
  decomposition
};

inline constexpr std::array<std::string_view, 10> family_names{
    "arithmetic", "transcendental", "reduction", "scan",   "indexing",
    "random",     "sort",           "fft",       "matmul", "decomposition"};

struct Work {
  Family family;
  bool is_wide;  ///< In 64-bit numbers.
  std::int64_t amount;
};

/// tenon::Timing::work, where `length` is that of the sum, the line or the matrix's side.
std::int64_t amount_of(Family family, std::int64_t elements, std::int64_t length);

inline Work typed_work(const Call& call, Family family, std::int64_t amount) {
  const DType result = call.outputs.front().dtype;
  const DType dtype =
      call.inputs.empty() || is_inexact(result) ? result : call.inputs.front().dtype;
  // FFTs are measured on complex numbers, and all else on real ones.
  const int complex_cost = family >= Family::matmul ? 4 : 2;
  const bool costs_more = is_complex(dtype) && family != Family::fft;
  return {family, itemsize(part_dtype(dtype)) == 8, amount * (costs_more ? complex_cost : 1)};
}

inline Family family_of(const tenon_map_params& program) {
  if (program.reduction != TENON_REDUCE_NONE) {
    return Family::reduction;
  }
  // A step is routed before it is fused: one op, and perhaps a cast of its result.
  const tenon_instruction& last = program.instructions[program.instruction_count - 1];
  const tenon_op op = (last.op == TENON_OP_CAST ? program.instructions[last.args[0]] : last).op;
  const bool is_transcendental = (op >= TENON_OP_EXP && op <= TENON_OP_ATANH) ||
                                 op == TENON_OP_POW || op == TENON_OP_ATAN2 ||
                                 op == TENON_OP_LOGADDEXP;
  return is_transcendental ? Family::transcendental : Family::arithmetic;
}

/// For any slot but `map`.
Work work_in_kernel(const Call& call, std::int64_t elements);

inline Work work_in(const Call& call, std::int64_t elements) {
  return call.slot == TENON_SLOT_MAP ? typed_work(call, family_of(call.program()), elements)
                                     : work_in_kernel(call, elements);
}

}  // namespace tenon::core
