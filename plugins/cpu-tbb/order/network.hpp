// Sorting several short rows at once, one in each lane of a vector, with no branch on the data.
#pragma once

#include <bit>
#include <cstdint>

#include "device/isa.hpp"

namespace tenon::cpu::order {

/// The rows that one call sorts.
template <class Key>
inline constexpr int network_rows = 32 / sizeof(Key);

/// The keys in those rows once they are padded to a power of two.
template <class Key>
std::int64_t network_room(std::int64_t length) {
  return network_rows<Key> * std::bit_ceil(static_cast<std::uint64_t>(length));
}

/// `rows` is dense. Both it and `work` have `network_room`.
void sort_rows(const Isa& isa, std::int32_t* rows, std::int64_t length, std::int32_t* work);
void sort_rows(const Isa& isa, std::int64_t* rows, std::int64_t length, std::int64_t* work);

}  // namespace tenon::cpu::order
