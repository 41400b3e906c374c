// Sorting several short rows at once, one in each lane of a vector, with no branch on the data.
#pragma once

#include <cstdint>

#include "device/isa.hpp"

namespace tenon::cpu::order {

/// The rows that one call sorts.
template <class Key>
inline constexpr int network_rows = 32 / sizeof(Key);

/// `rows` is dense, and `work` has room for as many keys.
void sort_rows(const Isa& isa, std::int32_t* rows, std::int64_t length, std::int32_t* work);
void sort_rows(const Isa& isa, std::int64_t* rows, std::int64_t length, std::int64_t* work);

}  // namespace tenon::cpu::order
