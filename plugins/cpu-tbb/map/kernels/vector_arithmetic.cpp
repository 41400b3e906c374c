// The hot real arithmetic, comparisons and casts, for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "map/kernels/vector_arithmetic.cpp"
#include <hwy/foreach_target.h>

#include "map/kernels/loops-inl.hpp"
#include "map/kernels/stretches-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenon::cpu::map::HWY_NAMESPACE {

#if HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128

void add_arithmetic(Kernels& /*kernels*/) {}

#else

namespace hn = hwy::HWY_NAMESPACE;

template <class T, class Formula>
void add_op(Kernels& kernels, tenon_op op, Formula /*formula*/) {
  kernels.set(op, dtype_of<T>, by_chunks<Formula, T>, cheap);
}

/// For an op whose result is a bool.
template <class T, class Formula>
void add_test(Kernels& kernels, tenon_op op, Formula formula) {
#ifdef TENON_STRETCHES
  add_by_stretches<T>(kernels, op, formula);
#else
  if constexpr (!is_complex_v<T>) {
    add_op<T>(kernels, op, formula);
  }
#endif
}

template <class T>
void add_tests(Kernels& kernels) {
  add_test<T>(kernels, TENON_OP_EQUAL, formula::equal);
  add_test<T>(kernels, TENON_OP_NOT_EQUAL, formula::not_equal);
  add_test<T>(kernels, TENON_OP_LESS, formula::less);
  add_test<T>(kernels, TENON_OP_LESS_EQUAL, formula::less_equal);
  if constexpr (!std::is_integral_v<T>) {
    add_test<T>(kernels, TENON_OP_ISNAN, formula::isnan);
    add_test<T>(kernels, TENON_OP_ISINF, formula::isinf);
    add_test<T>(kernels, TENON_OP_ISFINITE, formula::isfinite);
  }
}

template <class From, class... To>
void add_float_casts(Kernels& kernels) {
  ((kernels.cast(dtype_of<From>,
                 dtype_of<To>) = {by_chunks<formula::Cast<To>, formula::Stored<From> >}),
   ...);
}

template <class T>
void add_number(Kernels& kernels) {
  if constexpr (std::is_integral_v<T>) {
    add_op<T>(kernels, TENON_OP_ADD, formula::add);
    add_op<T>(kernels, TENON_OP_MULTIPLY, formula::multiply);
  }
  add_op<T>(kernels, TENON_OP_SUBTRACT, formula::subtract);
  add_op<T>(kernels, TENON_OP_MAXIMUM, formula::maximum);
  add_op<T>(kernels, TENON_OP_MINIMUM, formula::minimum);
  add_op<T>(kernels, TENON_OP_NEGATIVE, formula::negative);
  add_op<T>(kernels, TENON_OP_ABS, formula::abs);
  add_tests<T>(kernels);
}

/// The compiler's own loop has vectors no wider than a chunk of conditions.
template <class Word>
void blend(void* result, const Operand* operands, std::int64_t count) {
  const hn::ScalableTag<Word> words;
  const hn::Rebind<std::uint32_t, decltype(words)> halfway;
  const hn::Rebind<std::uint8_t, decltype(words)> bytes;
  const std::array<Operand, 3> sources{operands[0], operands[1], operands[2]};
  const auto conditions = [&](std::int64_t i) HWY_ATTR {
    const auto widened = hn::PromoteTo(halfway, hn::LoadU(bytes, sources[0].at<std::uint8_t>(i)));
    if constexpr (sizeof(Word) == 4) {
      return widened;
    } else {
      return hn::PromoteTo(words, widened);
    }
  };
  HWY_UNROLL(2)
  for (std::int64_t i = 0; i < count; i += hn::Lanes(words)) {
    hn::StoreU(
        hn::IfThenElse(conditions(i) == hn::Zero(words), hn::LoadU(words, sources[2].at<Word>(i)),
                       hn::LoadU(words, sources[1].at<Word>(i))),
        words, static_cast<Word*>(result) + i);
  }
}

template <class T>
void add_shifts(Kernels& kernels) {
  add_op<T>(kernels, TENON_OP_BITWISE_LEFT_SHIFT, formula::bitwise_left_shift);
  add_op<T>(kernels, TENON_OP_BITWISE_RIGHT_SHIFT, formula::bitwise_right_shift);
}

template <class T>
void add_float(Kernels& kernels) {
  add_number<T>(kernels);
  add_op<T>(kernels, TENON_OP_DIVIDE, formula::divide);
  add_op<T>(kernels, TENON_OP_SIGN, formula::sign);
  add_test<T>(kernels, TENON_OP_SIGNBIT, formula::signbit);
}

// Highway's emulation of these two conversions does not round as IEEE does.
#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3
template <class From, class To>
void convert_float16(void* result, const Operand* operands, std::int64_t count) {
  const hn::ScalableTag<float> floats;
  const hn::Rebind<From, decltype(floats)> from;
  const hn::Rebind<To, decltype(floats)> to;
  const Operand source = operands[0];
  for (std::int64_t i = 0; i < count; i += hn::Lanes(floats)) {
    const auto x = hn::LoadU(from, source.at<From>(i));
    if constexpr (std::is_same_v<To, float>) {
      hn::StoreU(hn::PromoteTo(to, x), to, static_cast<To*>(result) + i);
    } else {
      hn::StoreU(hn::DemoteTo(to, x), to, static_cast<To*>(result) + i);
    }
  }
}
#endif

void add_arithmetic(Kernels& kernels) {
  add_float<float>(kernels);
  add_float<double>(kernels);
  add_number<std::int32_t>(kernels);
  add_number<std::int64_t>(kernels);
  add_tests<std::complex<float> >(kernels);
  add_tests<std::complex<double> >(kernels);
  for (const DType dtype : all_dtypes) {
    if (const std::int64_t size = itemsize(dtype); size == 4 || size == 8) {
      kernels.set(TENON_OP_WHERE, dtype, size == 4 ? blend<std::uint32_t> : blend<std::uint64_t>,
                  cheap);
    }
  }
  add_shifts<std::int32_t>(kernels);
  add_shifts<std::int64_t>(kernels);
  add_shifts<std::uint32_t>(kernels);
  add_shifts<std::uint64_t>(kernels);
  add_float_casts<float, BFloat16, double>(kernels);
  add_float_casts<double, float>(kernels);
  add_float_casts<BFloat16, float>(kernels);
#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3
  kernels.cast(float16, float32) = {convert_float16<hwy::float16_t, float>};
  kernels.cast(float32, float16) = {convert_float16<float, hwy::float16_t>};
#endif
}

#endif

}  // namespace tenon::cpu::map::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::cpu::map {

HWY_EXPORT(add_arithmetic);

void add_vector_arithmetic(Kernels& kernels, const Isa& isa) {
  TENON_FOR_ISA(add_arithmetic, isa)(kernels);
}

}  // namespace tenon::cpu::map
#endif
