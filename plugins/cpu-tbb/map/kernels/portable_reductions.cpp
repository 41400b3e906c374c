// The reduction kernels of every dtype, for the baseline instruction set.
#include "map/kernels/reduction_loops-inl.hpp"

namespace tenon::cpu::map {

void add_portable_reductions(Kernels& kernels) {
  for (const DType dtype : all_dtypes) {
    visit(dtype, [&]<class T>() {
      if constexpr (!is_half_v<T>) {
        using Stored = formula::Stored<T>;
        HWY_NAMESPACE::add_sum_and_extremes<Stored>(kernels, dtype);
        kernels.reduction(TENON_REDUCE_PROD, dtype).reduce_rows =
            HWY_NAMESPACE::reduce_rows<decltype(formula::multiply), Stored>;
      }
    });
  }
}

}  // namespace tenon::cpu::map
