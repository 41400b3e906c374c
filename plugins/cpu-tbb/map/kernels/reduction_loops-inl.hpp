// The kernels of a Reduction, written so that the compiler vectorises them.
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

template <class Formula, int width, class T>
HWY_INLINE void combine_lanes(T* result, const T* x, const T* y) {
  TENON_VECTOR_LOOP
  for (int j = 0; j < width; ++j) {
    result[j] = Formula{}(x[j], y[j]);
  }
}

/// Combines `width` elements, a power of two, by halves.
template <class Formula, int width, class T>
HWY_INLINE T fold_lanes(const T* lanes) {
  if constexpr (width == 1) {
    return lanes[0];
  } else {
    std::array<T, width / 2> halved;
    combine_lanes<Formula, width / 2>(halved.data(), lanes, lanes + (width / 2));
    return fold_lanes<Formula, width / 2>(halved.data());
  }
}

template <class Formula, class T>
HWY_INLINE T reduce_in_order(const T* values, std::int64_t length) {
  T total = values[0];
  for (std::int64_t i = 1; i < length; ++i) {
    total = Formula{}(total, values[i]);
  }
  return total;
}

/// Keeps `width` running totals. Fewer serve a short row, and the end of a long one.
template <class Formula, int width, class T>
HWY_FLATTEN T reduce_in_lanes(const T* values, std::int64_t length) {
  if constexpr (width < 2) {
    return reduce_in_order<Formula>(values, length);
  } else {
    if (length < 2 * width) {
      return reduce_in_lanes<Formula, width / 4>(values, length);
    }
    std::array<T, width> totals;
    combine_lanes<Formula, width>(totals.data(), values, values + width);
    std::int64_t i = 2 * width;
    for (; i + width <= length; i += width) {
      combine_lanes<Formula, width>(totals.data(), totals.data(), values + i);
    }
    const T total = fold_lanes<Formula, width>(totals.data());
    return i == length
               ? total
               : Formula{}(total, reduce_in_lanes<Formula, width / 4>(values + i, length - i));
  }
}

/// Where rounding matters, goes pairwise until no running total takes more than 16 elements.
template <class Formula, class T>
T reduce_row(const T* values, std::int64_t length) {
  constexpr int width = 128 / std::max<int>(sizeof(T), 2);
  constexpr bool rounds = !std::is_integral_v<T> && !requires { Formula::is_min; };
  if (rounds && length > 16 * width) {
    const std::int64_t half = length / (2 * width) * width;
    return Formula{}(reduce_row<Formula>(values, half),
                     reduce_row<Formula>(values + half, length - half));
  }
  return reduce_in_lanes<Formula, width>(values, length);
}

template <class Formula, class T>
void reduce_rows(void* results, const void* values, std::int64_t rows, std::int64_t length) {
  for (std::int64_t row = 0; row < rows; ++row) {
    const T* first = static_cast<const T*>(values) + (row * length);
    static_cast<T*>(results)[row] =
        length < 8 ? reduce_in_order<Formula>(first, length) : reduce_row<Formula>(first, length);
  }
}

/// A tie leaves the holder in place, and nothing beats a NaN.
template <class Extreme, class T>
HWY_INLINE bool beats(T challenger, T holder) {
  return !formula::either(Extreme::holds(holder, challenger), formula::isnan(holder));
}

template <class Extreme, class T>
HWY_FLATTEN void challenge(void* best, std::int64_t* winners, const void* values, std::int64_t rows,
                           std::int64_t columns, std::int64_t first_row) {
  T* holders = static_cast<T*>(best);
  const std::int64_t body = columns - (columns % chunk);
  for (std::int64_t row = 0; row < rows && body > 0; ++row) {
    const T* challengers = static_cast<const T*>(values) + (row * columns);
    for (std::int64_t i = 0; i < body; i += chunk) {
      TENON_VECTOR_LOOP
      for (int j = 0; j < chunk; ++j) {
        const std::int64_t won = -std::int64_t{beats<Extreme>(challengers[i + j], holders[i + j])};
        winners[i + j] ^= won & (winners[i + j] ^ (first_row + row));
      }
      combine_lanes<Extreme, chunk>(holders + i, holders + i, challengers + i);
    }
  }
  for (std::int64_t column = body; column < columns; ++column) {
    T holder = holders[column];
    for (std::int64_t row = 0; row < rows; ++row) {
      const T challenger = static_cast<const T*>(values)[(row * columns) + column];
      if (HWY_UNLIKELY(beats<Extreme>(challenger, holder))) {
        holder = challenger;
        winners[column] = first_row + row;
      }
    }
    holders[column] = holder;
  }
}

template <class T>
HWY_FLATTEN std::int64_t find_extreme(const void* values, std::int64_t length,
                                      const void* extreme) {
  const T* row = static_cast<const T*>(values);
  const T wanted = *static_cast<const T*>(extreme);
  constexpr int width = 32;
  std::int64_t i = 0;
  for (; i + width <= length; i += width) {
    int matches = 0;
    TENON_VECTOR_LOOP
    for (int j = 0; j < width; ++j) {
      matches += formula::either(formula::equal(row[i + j], wanted), formula::isnan(row[i + j]));
    }
    if (matches != 0) {
      break;
    }
  }
  while (i + 1 < length && row[i] != wanted && !formula::isnan(row[i])) {
    ++i;
  }
  return i;
}

template <tenon_reduction kind, class T>
Reduction extreme_reduction() {
  using Extreme = formula::Extreme<kind>;
  return {reduce_rows<Extreme, T>, challenge<Extreme, T>, find_extreme<T>, {by_chunks<Extreme, T>}};
}

/// For `dtype`, which is stored as T. Leaves the sum's `combine` to the table.
template <class T>
void add_sum_and_extremes(Kernels& kernels, DType dtype) {
  kernels.reduction(TENON_REDUCE_SUM, dtype) = {reduce_rows<decltype(formula::add), T>};
  kernels.reduction(TENON_REDUCE_MIN, dtype) = extreme_reduction<TENON_REDUCE_MIN, T>();
  kernels.reduction(TENON_REDUCE_MAX, dtype) = extreme_reduction<TENON_REDUCE_MAX, T>();
}

}  // namespace tenon::cpu::map::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
