// Sorting keys on the caller's thread, in full or only as far as some places need.
#pragma once

#include <cstdint>
#include <span>

#include "order/quick_kernels.hpp"

namespace tenon::cpu::order {

/// As in tenon_sort_params: they rise, and none stands for all.
using Places = std::span<const std::int64_t>;

template <class Key>
void sort_keys(const QuickKernels<Key>& kernels, Key* keys, std::int64_t count, Places needed = {});

/// A key that has about `rank` of them below it, judging by a sample.
template <class Key>
Key key_near(const QuickKernels<Key>& kernels, const Key* keys, std::int64_t count,
             std::int64_t rank);

}  // namespace tenon::cpu::order
