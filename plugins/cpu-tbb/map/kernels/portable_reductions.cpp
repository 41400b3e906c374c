// The reduction kernels of every dtype, for the baseline instruction set.
#include <cstring>

#include "map/kernels/reduction_loops-inl.hpp"

namespace tenon::cpu::map {
namespace {

namespace loops = HWY_NAMESPACE;

/// Reduces `length` elements that are `stride` apart.
template <class T>
using Line = T (*)(const T* values, std::int64_t length, std::int64_t stride);

template <class Formula, class T>
T in_pairs(const T* values, std::int64_t length, std::int64_t stride) {
  return loops::pairwise<4, Formula>([=](std::int64_t i) { return values[i * stride]; }, length);
}

template <class Formula, class T>
T in_order(const T* values, std::int64_t length, std::int64_t /*stride*/) {
  return loops::reduce_in_order<Formula>(values, length);
}

template <class Extreme, class T>
T first_extreme(const T* values, std::int64_t length, std::int64_t stride) {
  T best = values[0];
  loops::challenge_line<Extreme>(best, values + stride, length - 1, stride);
  return best;
}

template <class T, Line<T> line>
void reduce_rows(void* results, const void* values, std::int64_t rows, std::int64_t length) {
  for (std::int64_t row = 0; row < rows; ++row) {
    static_cast<T*>(results)[row] = line(static_cast<const T*>(values) + (row * length), length, 1);
  }
}

template <class T, Line<T> line>
void reduce_columns(void* results, const void* values, std::int64_t rows, std::int64_t columns,
                    std::int64_t pitch) {
  for (std::int64_t column = 0; column < columns; ++column) {
    static_cast<T*>(results)[column] = line(static_cast<const T*>(values) + column, rows, pitch);
  }
}

template <class Extreme, class T>
void locate_rows(void* results, std::int64_t* positions, const void* values, std::int64_t rows,
                 std::int64_t length) {
  for (std::int64_t row = 0; row < rows; ++row) {
    const T* first = static_cast<const T*>(values) + (row * length);
    T& best = static_cast<T*>(results)[row] = *first;
    positions[row] = 1 + loops::challenge_line<Extreme>(best, first + 1, length - 1, 1);
  }
}

template <class Extreme, class T>
void keep_extremes(void* result, const Operand* operands, std::int64_t count) {
  const Operand first = operands[0];
  const Operand second = operands[1];
  for (std::int64_t i = 0; i < count; ++i) {
    const T* winner = first.at<T>(i);
    const T* challenger = second.at<T>(i);
    if (HWY_UNLIKELY(!loops::trails<Extreme>(*challenger, *winner)) &&
        loops::beats<Extreme>(*challenger, *winner)) {
      winner = challenger;
    }
    if (T* out = static_cast<T*>(result) + i; out != winner) {
      std::memcpy(out, winner, sizeof(T));
    }
  }
}

template <class Formula, class T>
Reduction total() {
  if constexpr (std::is_integral_v<T>) {
    using Bits = std::make_unsigned_t<T>;
    return {.reduce_rows = reduce_rows<Bits, in_order<Formula, Bits>>};
  } else {
    return {.reduce_rows = reduce_rows<T, in_pairs<Formula, T>>,
            .reduce_columns = reduce_columns<T, in_pairs<Formula, T>>};
  }
}

template <tenon_reduction kind, class T>
Reduction extreme() {
  using Extreme = formula::Extreme<kind>;
  Reduction kernels{.locate_rows = locate_rows<Extreme, T>,
                    .challenge = loops::challenge<Extreme, T, false>};
  if constexpr (is_complex_v<T>) {
    kernels.reduce_rows = reduce_rows<T, first_extreme<Extreme, T>>;
    kernels.reduce_columns = reduce_columns<T, first_extreme<Extreme, T>>;
    kernels.combine.kernel = keep_extremes<Extreme, T>;
  } else {
    kernels.reduce_rows = reduce_rows<T, in_order<Extreme, T>>;
    kernels.combine.kernel = loops::by_chunks<Extreme, T>;
  }
  return kernels;
}

}  // namespace

void add_portable_reductions(Kernels& kernels) {
  for (const DType dtype : all_dtypes) {
    visit(dtype, [&]<class T>() {
      if constexpr (!is_half_v<T>) {
        using Stored = formula::Stored<T>;
        kernels.reduction(TENON_REDUCE_SUM, dtype) = total<decltype(formula::add), Stored>();
        kernels.reduction(TENON_REDUCE_PROD, dtype) = total<decltype(formula::multiply), Stored>();
        kernels.reduction(TENON_REDUCE_MIN, dtype) = extreme<TENON_REDUCE_MIN, Stored>();
        kernels.reduction(TENON_REDUCE_MAX, dtype) = extreme<TENON_REDUCE_MAX, Stored>();
      }
    });
  }
}

}  // namespace tenon::cpu::map
