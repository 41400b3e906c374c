// The hot reductions, for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "map/kernels/vector_reductions.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "map/kernels/table.hpp"

#if HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128
#include "map/kernels/extremes-inl.hpp"
#include "map/kernels/sums-inl.hpp"
#endif

HWY_BEFORE_NAMESPACE();
namespace tenon::cpu::map::HWY_NAMESPACE {

#if HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128

void add_reductions(Kernels& /*kernels*/) {}

#else

template <tenon_reduction kind, class T>
void add_extreme(Kernels& kernels, DType dtype) {
  using Exact = formula::Extreme<kind>;
  Reduction& plain = kernels.reduction(kind, dtype);
  plain.reduce_rows = Extremes<kind, T>::reduce_rows;
  plain.locate_rows = Extremes<kind, T>::locate_rows;
  if constexpr (std::is_signed_v<T> && sizeof(T) > 1) {
    plain.combine.kernel = by_chunks<Exact, T>;
  }
  if constexpr (std::is_signed_v<T> && sizeof(T) > 2) {
    plain.challenge = challenge<Exact, T, true>;
  }
  if constexpr (std::is_floating_point_v<T>) {
    Reduction& skipping = kernels.reduction(kind, dtype, Prelude::skip_nan) = plain;
    skipping.reduce_rows = Extremes<kind, T, true>::reduce_rows;
    skipping.combine.kernel = Extremes<kind, T, true>::combine;
  }
}

template <class T>
void add_extremes(Kernels& kernels, DType dtype = dtype_of<T>) {
  add_extreme<TENON_REDUCE_MIN, T>(kernels, dtype);
  add_extreme<TENON_REDUCE_MAX, T>(kernels, dtype);
}

template <class T>
void add_count(Kernels& kernels) {
  Reduction& counting = kernels.reduction(TENON_REDUCE_SUM, dtype_of<T>, Prelude::count);
  counting = kernels.reduction(TENON_REDUCE_SUM, dtype_of<T>);
  counting.reduce_rows = sums::count_rows<T>;
}

template <class T, int parts, bool squares>
void set_float_sum(Reduction& sum) {
  sum.reduce_rows = sums::RowSums<T, parts>::template run<squares>;
  sum.reduce_columns = sums::sum_columns<T, parts, squares>;
}

template <class T>
void add_float(Kernels& kernels) {
  Reduction& plain = kernels.reduction(TENON_REDUCE_SUM, dtype_of<T>);
  Reduction& squaring = kernels.reduction(TENON_REDUCE_SUM, dtype_of<T>, Prelude::square) = plain;
  set_float_sum<T, 1, false>(plain);
  set_float_sum<T, 1, true>(squaring);
  set_float_sum<T, 2, false>(kernels.reduction(TENON_REDUCE_SUM, dtype_of<std::complex<T> >));
  add_count<T>(kernels);
  add_extremes<T>(kernels);
}

/// Signed and unsigned.
template <class T>
void add_integers(Kernels& kernels) {
  using Bits = std::make_unsigned_t<T>;
  add_extremes<T>(kernels);
  add_extremes<Bits>(kernels);
  if constexpr (sizeof(T) >= 4) {
    for (const DType dtype : {dtype_of<T>, dtype_of<Bits>}) {
      kernels.reduction(TENON_REDUCE_SUM, dtype).reduce_rows = sums::sum_integer_rows<Bits>;
    }
    add_count<T>(kernels);
  }
}

void add_reductions(Kernels& kernels) {
  add_float<float>(kernels);
  add_float<double>(kernels);
  add_integers<std::int8_t>(kernels);
  add_integers<std::int16_t>(kernels);
  add_integers<std::int32_t>(kernels);
  add_integers<std::int64_t>(kernels);
  add_extremes<std::uint8_t>(kernels, boolean);
}

#endif

}  // namespace tenon::cpu::map::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::cpu::map {

HWY_EXPORT(add_reductions);

void add_vector_reductions(Kernels& kernels, const Isa& isa) {
  TENON_FOR_ISA(add_reductions, isa)(kernels);
}

}  // namespace tenon::cpu::map
#endif
