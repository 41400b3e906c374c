// Casts between the common dtypes, for the instruction sets with wide vectors.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "map/kernels/vector_casts.cpp"
#include <hwy/foreach_target.h>

#include "map/kernels/stretches-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenon::cpu::map::HWY_NAMESPACE {

#ifndef TENON_STRETCHES

void add_casts(Kernels& /*kernels*/) {}

#else

/// Highway's conversion to int32 saturates, and so does its narrowing from there.
template <class From, class To>
void saturate(void* result, const Operand* operands, std::int64_t count) {
  const hn::ScalableTag<From> floats;
  const hn::Rebind<std::int32_t, decltype(floats)> words;
  const hn::Rebind<To, decltype(floats)> results;
  const Operand source = operands[0];
  for (std::int64_t i = 0; i < count; i += hn::Lanes(floats)) {
    const auto x = hn::LoadU(floats, source.at<From>(i));
    const auto number = hn::IfThenZeroElse(hn::IsNaN(x), x);
    auto whole = hn::Zero(words);
    if constexpr (std::is_same_v<From, float>) {
      whole = hn::ConvertTo(words, number);
    } else {
      whole = hn::DemoteTo(words, number);
    }
    if constexpr (std::is_same_v<To, std::uint8_t>) {
      whole = hn::Min(whole, hn::Set(words, 255));  // Highway 1.0.3 wraps at 32,768.
    }
    if constexpr (sizeof(To) == 4) {
      hn::StoreU(whole, results, static_cast<To*>(result) + i);
    } else {
      hn::StoreU(hn::DemoteTo(results, whole), results, static_cast<To*>(result) + i);
    }
  }
}

/// Between integers, only the sizes matter, and the sign of one that grows.
template <class From, class To>
Kernel cast_kernel() {
  if constexpr (std::is_integral_v<From> && is_integer(dtype_of<To>)) {
    using Source = std::conditional_t<(sizeof(From) < sizeof(To)), From, hwy::MakeUnsigned<From> >;
    return by_stretches<formula::Cast<hwy::MakeUnsigned<To> >, Source>;
  } else if constexpr (std::is_integral_v<From> && std::is_same_v<To, bool>) {
    return by_stretches<formula::Cast<bool>, hwy::MakeUnsigned<From> >;
  } else if constexpr (std::is_floating_point_v<From> && is_integer(dtype_of<To>) &&
                       std::numeric_limits<To>::digits < 32) {
    return saturate<From, To>;
  } else {
    return by_stretches<formula::Cast<To>, From>;
  }
}

template <class From, class To>
void add_cast(Kernels& kernels) {
  if constexpr (!std::is_same_v<From, To> &&
                !(std::is_floating_point_v<From> && std::is_floating_point_v<To>)) {
    Operation& cast = kernels.cast(dtype_of<From>, dtype_of<To>);
    cast.by_stretches = cast_kernel<formula::Stored<From>, To>();
    cast.cost = cheap;
  }
}

template <class From, class... To>
void add_casts_from(Kernels& kernels) {
  (add_cast<From, To>(kernels), ...);
}

template <class... Ts>
void add_casts_among(Kernels& kernels) {
  (add_casts_from<Ts, Ts...>(kernels), ...);
}

template <class From, class To>
void cast_parts(void* result, const Operand* operands, std::int64_t count) {
  by_chunks<formula::Cast<To>, From>(result, operands, 2 * count);
}

void add_casts(Kernels& kernels) {
  add_casts_among<bool, std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, std::int32_t,
                  std::uint32_t, std::int64_t, float, double>(kernels);
  add_casts_from<std::uint64_t, std::uint32_t, std::int64_t, float, double>(kernels);
  add_cast<std::uint32_t, std::uint64_t>(kernels);
  add_cast<std::int64_t, std::uint64_t>(kernels);
  kernels.cast(complex64, complex128) = {cast_parts<float, double>};
  kernels.cast(complex128, complex64) = {cast_parts<double, float>};
}

#endif

}  // namespace tenon::cpu::map::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::cpu::map {

HWY_EXPORT(add_casts);

void add_vector_casts(Kernels& kernels, const Isa& isa) { TENON_FOR_ISA(add_casts, isa)(kernels); }

}  // namespace tenon::cpu::map
#endif
