// What `auto` weighs: how much work a call is, and where its operands are.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "routing/call.hpp"

namespace tenon::core {

/// What the thresholds are compared with: the largest operand or result, or the number of indices.
std::int64_t elements_of(const Call& call);

inline bool is_compute_bound(tenon_slot slot) {
  return slot == TENON_SLOT_MATMUL || slot == TENON_SLOT_EINSUM || slot == TENON_SLOT_FFT ||
         slot == TENON_SLOT_CHOLESKY || slot == TENON_SLOT_SOLVE || slot == TENON_SLOT_INV ||
         slot == TENON_SLOT_DET;
}

/// Whether the host has every operand.
bool is_on_host(const Call& call);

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

Work work_in(const Call& call, std::int64_t elements);

}  // namespace tenon::core
