// The loops that the portable and the vector reductions share.
// Highway includes this once for each instruction set, which the toggling guard allows.
#if defined(TENON_MAP_REDUCTION_LOOPS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TENON_MAP_REDUCTION_LOOPS_INL
#undef TENON_MAP_REDUCTION_LOOPS_INL
#else
#define TENON_MAP_REDUCTION_LOOPS_INL
#endif

#include "map/kernels/loops-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenon::cpu::map::HWY_NAMESPACE {

// ---- The pairwise tree ----

/// `pairwise` from leaf `first` on, for a power of two.
template <int count, class Join, class Leaf>
HWY_INLINE auto subtree(const Leaf& leaf, std::int64_t first) {
  if constexpr (count == 1) {
    return leaf(first);
  } else {
    const auto left = subtree<count / 2, Join>(leaf, first);
    return Join{}(left, subtree<count / 2, Join>(leaf, first + (count / 2)));
  }
}

/// Adds a subtree for each bit of `count` from `bit` down.
template <int bit, class Join, class Leaf, class Value>
HWY_INLINE Value* push_subtrees(Value* top, const Leaf& leaf, std::int64_t count) {
  if constexpr (bit == 0) {
    return top;
  } else {
    if ((count & bit) != 0) {
      *top++ = subtree<bit, Join>(leaf, count & -(2 * bit));
    }
    return push_subtrees<bit / 2, Join>(top, leaf, count);
  }
}

/// Joins leaves 0 and 1, 2 and 3 and so on, then those results in the same way; the last of an odd
/// number moves up as it is. `group` leaves are unrolled together, which has no effect on the tree.
template <int group, class Join, class Leaf>
HWY_INLINE auto pairwise(const Leaf& leaf, std::int64_t count) {
  using Value = decltype(leaf(0));
  // Raw bytes, since an array of complex numbers would be zeroed.
  alignas(Value) std::array<std::byte, 32 * sizeof(Value)> memory;
  auto* const bottom = reinterpret_cast<Value*>(memory.data());
  Value* top = bottom;
  for (std::int64_t done = 0; done < count / group; ++done) {
    Value total = subtree<group, Join>(leaf, done * group);
    for (std::int64_t carries = done; (carries & 1) != 0; carries >>= 1) {
      total = Join{}(*--top, total);
    }
    *top++ = total;
  }
  top = push_subtrees<group / 2, Join>(top, leaf, count);
  Value total = *--top;
  while (top != bottom) {
    total = Join{}(*--top, total);
  }
  return total;
}

// ---- One element at a time ----

template <class Formula, class T>
HWY_INLINE T reduce_in_order(const T* values, std::int64_t length) {
  T total = values[0];
  for (std::int64_t i = 1; i < length; ++i) {
    total = Formula{}(total, values[i]);
  }
  return total;
}

/// A tie leaves the holder in place, and nothing beats a NaN.
template <class Extreme, class T>
HWY_INLINE bool beats(T challenger, T holder) {
  return !formula::either(Extreme::holds(holder, challenger), formula::isnan(holder));
}

/// A quick test that `beats` is false. It misses only ties and NaN.
template <class Extreme, class T>
HWY_INLINE bool trails(T challenger, T holder) {
  if constexpr (is_complex_v<T>) {
    return (Extreme::is_min ? challenger.real() > holder.real()
                            : challenger.real() < holder.real()) &&
           !std::isnan(challenger.imag());
  } else {
    return Extreme::holds(holder, challenger);
  }
}

/// The position of the element that wins along a line, or -1 if `best` stays.
template <class Extreme, class T>
HWY_INLINE std::int64_t challenge_line(T& best, const T* values, std::int64_t length,
                                       std::int64_t stride) {
  T holder = best;
  std::int64_t winner = -1;
  for (std::int64_t i = 0; i < length && !formula::isnan(holder); ++i) {
    // In a loop of its own, the test stays a branch, and does not wait for the one before.
    while (i + 1 < length && trails<Extreme>(values[i * stride], holder)) {
      ++i;
    }
    if (beats<Extreme>(values[i * stride], holder)) {
      holder = values[i * stride];
      winner = i;
    }
  }
  best = holder;
  return winner;
}

/// With `across`, whole chunks of columns are written for the compiler to vectorise.
template <class Extreme, class T, bool across>
HWY_FLATTEN void challenge(void* best, std::int64_t* winners, const void* values, std::int64_t rows,
                           std::int64_t columns, std::int64_t first_row) {
  T* holders = static_cast<T*>(best);
  const std::int64_t body = across ? columns - (columns % chunk) : 0;
  for (std::int64_t row = 0; row < rows && body > 0; ++row) {
    const T* challengers = static_cast<const T*>(values) + (row * columns);
    for (std::int64_t i = 0; i < body; i += chunk) {
      TENON_VECTOR_LOOP
      for (int j = 0; j < chunk; ++j) {
        const std::int64_t won = -std::int64_t{beats<Extreme>(challengers[i + j], holders[i + j])};
        winners[i + j] ^= won & (winners[i + j] ^ (first_row + row));
      }
      TENON_VECTOR_LOOP
      for (int j = 0; j < chunk; ++j) {
        holders[i + j] = Extreme{}(holders[i + j], challengers[i + j]);
      }
    }
  }
  for (std::int64_t column = body; column < columns; ++column) {
    const std::int64_t row = challenge_line<Extreme>(
        holders[column], static_cast<const T*>(values) + column, rows, columns);
    if (row >= 0) {
      winners[column] = first_row + row;
    }
  }
}

}  // namespace tenon::cpu::map::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
