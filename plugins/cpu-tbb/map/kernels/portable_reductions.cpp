// The reduction kernels of every dtype, for the baseline instruction set.
#include "map/kernels/loops-inl.hpp"

namespace tenon::cpu::map {
namespace {

namespace loops = HWY_NAMESPACE;

/// A tie leaves the holder in place, and nothing beats a NaN.
template <tenon_reduction kind, class T>
bool beats(T challenger, T holder) {
  const bool further = kind == TENON_REDUCE_MIN ? formula::less(challenger, holder)
                                                : formula::less(holder, challenger);
  return further || (formula::isnan(challenger) && !formula::isnan(holder));
}

template <tenon_reduction kind, class T>
void challenge(void* best, std::int64_t* winners, const void* values, std::int64_t rows,
               std::int64_t columns, std::int64_t first_row) {
  T* holders = static_cast<T*>(best);
  for (std::int64_t row = 0; row < rows; ++row) {
    const T* challengers = static_cast<const T*>(values) + (row * columns);
    for (std::int64_t column = 0; column < columns; ++column) {
      if (beats<kind>(challengers[column], holders[column])) {
        holders[column] = challengers[column];
        winners[column] = first_row + row;
      }
    }
  }
}

template <class T>
void add_reductions(Kernels& kernels, DType dtype) {
  // Wrapping sums and products have the same bits whatever the sign.
  using Number = typename std::conditional_t<std::is_integral_v<T>, std::make_unsigned<T>,
                                             std::type_identity<T>>::type;
  kernels.reduction(TENON_REDUCE_SUM, dtype) = {loops::reduce_rows<decltype(formula::add), Number>};
  kernels.reduction(TENON_REDUCE_PROD,
                    dtype) = {loops::reduce_rows<decltype(formula::multiply), Number>};
  kernels.reduction(TENON_REDUCE_MIN, dtype) = {loops::reduce_rows<decltype(formula::minimum), T>,
                                                challenge<TENON_REDUCE_MIN, T>,
                                                loops::find_extreme<T>};
  kernels.reduction(TENON_REDUCE_MAX, dtype) = {loops::reduce_rows<decltype(formula::maximum), T>,
                                                challenge<TENON_REDUCE_MAX, T>,
                                                loops::find_extreme<T>};
}

}  // namespace

void add_portable_reductions(Kernels& kernels) {
  for (const DType dtype : all_dtypes) {
    visit(dtype, [&]<class T>() {
      if constexpr (!is_half_v<T>) {
        add_reductions<formula::Stored<T>>(kernels, dtype);
      }
    });
  }
}

}  // namespace tenon::cpu::map
