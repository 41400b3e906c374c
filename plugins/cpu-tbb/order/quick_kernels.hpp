// The steps of a quicksort of int32 or int64 keys, for one instruction set.
#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>

#include "device/isa.hpp"

namespace tenon::cpu::order {

/// A one-to-one map from the bits of real values to keys in their order, with -0 before 0 and every
/// NaN after infinity.
template <class Bits>
struct Recoding {
  Bits magnitude = 0;  ///< A float's bits but its sign. They are inverted if that is set.
  Bits infinity = 0;
  Bits shift =
      0;  ///< Then added, so that the least value has the least key and the rest wrap round.
  Bits flip = 0;  ///< Then inverted: all for a descending order.

  [[nodiscard]] Bits key(Bits bits) const {
    return static_cast<Bits>(static_cast<Word>(toggled(bits)) + static_cast<Word>(shift)) ^ flip;
  }
  [[nodiscard]] Bits bits(Bits key) const {
    return toggled(static_cast<Bits>(static_cast<Word>(key ^ flip) - static_cast<Word>(shift)));
  }
  [[nodiscard]] bool is_nan(Bits bits) const { return (bits & magnitude) > infinity; }
  /// Whether a float may tie with one of other bits.
  [[nodiscard]] bool is_odd(Bits bits) const {
    return is_nan(bits) || bits == std::numeric_limits<Bits>::min();
  }

 private:
  using Word = std::make_unsigned_t<Bits>;

  [[nodiscard]] Bits toggled(Bits bits) const {
    return bits ^ ((bits >> std::numeric_limits<Bits>::digits) & magnitude);
  }
};

template <class Key>
struct QuickKernels {
  /// Whether they have vectors of 32 bytes or more. Without those, the two last are null.
  bool are_wide;
  std::int64_t few;
  /// Up to `few` keys.
  void (*sort_few)(Key* keys, std::int64_t count);
  /// One of more than `few` keys, which is likely to be near their median.
  Key (*middling)(const Key* keys, std::int64_t count);
  /// Moves the keys below `pivot` to the front, and counts them.
  std::int64_t (*split)(Key* keys, std::int64_t count, Key pivot);
  /// Says whether any value is odd.
  bool (*encode)(const Key* bits, Key* keys, std::int64_t count, const Recoding<Key>& recoding);
  /// May work in place.
  void (*decode)(const Key* keys, Key* bits, std::int64_t count, const Recoding<Key>& recoding);
};

template <class Key>
const QuickKernels<Key>& quick_kernels(const Isa& isa);
template <>
const QuickKernels<std::int32_t>& quick_kernels(const Isa& isa);
template <>
const QuickKernels<std::int64_t>& quick_kernels(const Isa& isa);

}  // namespace tenon::cpu::order
