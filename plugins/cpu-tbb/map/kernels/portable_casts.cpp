// A kernel for every pair of dtypes, for the baseline instruction set.
#include "map/kernels/loops-inl.hpp"

namespace tenon::cpu::map {
namespace {

namespace loops = HWY_NAMESPACE;

template <class From, class To>
Operation cast_operation() {
  constexpr bool saturates = std::is_floating_point_v<From> && is_integer(dtype_of<To>);
  if constexpr (std::is_arithmetic_v<From> && std::is_arithmetic_v<To> && !saturates) {
    return {loops::by_chunks<formula::Cast<To>, From>, cheap};
  } else {
    return {loops::by_elements<formula::Cast<To>, From>, costly};
  }
}

}  // namespace

void add_portable_casts(Kernels& kernels) {
  for (const DType from : all_dtypes) {
    for (const DType to : all_dtypes) {
      kernels.cast(from, to) = visit(from, [&]<class From>() {
        return visit(to, []<class To>() { return cast_operation<formula::Stored<From>, To>(); });
      });
    }
  }
}

}  // namespace tenon::cpu::map
