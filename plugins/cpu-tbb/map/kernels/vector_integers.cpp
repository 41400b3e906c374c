// Bools, narrow integers, and the division and powers of integers, for the instruction sets with
// wide vectors.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "map/kernels/vector_integers.cpp"
#include <hwy/foreach_target.h>

#include <cstring>

#include "map/kernels/stretches-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenon::cpu::map::HWY_NAMESPACE {

#ifndef TENON_STRETCHES

void add_integers(Kernels& /*kernels*/) {}

#else

template <class T, bool is_left>
void shift(void* result, const Operand* operands, std::int64_t count) {
  using Formula = std::conditional_t<is_left, decltype(formula::bitwise_left_shift),
                                     decltype(formula::bitwise_right_shift)>;
  const auto bits = static_cast<hwy::MakeUnsigned<T> >(*operands[1].at<T>(0));
  if (operands[0].mask == Operand::uniform || operands[1].mask != Operand::uniform ||
      bits >= 8 * sizeof(T)) {
    by_stretches<Formula, T>(result, operands, count);
    return;
  }
  const hn::ScalableTag<T> tag;
  const T* source = operands[0].at<T>(0);
  for (std::int64_t i = 0; i < count; i += hn::Lanes(tag)) {
    const auto x = hn::LoadU(tag, source + i);
    hn::StoreU(is_left ? hn::ShiftLeftSame(x, bits) : hn::ShiftRightSame(x, bits), tag,
               static_cast<T*>(result) + i);
  }
}

/// Half a unit keeps the quotient further from a whole number than two roundings can move it, as
/// long as the float has three bits to spare. `y` is positive.
template <class T, bool wants_remainder>
HWY_INLINE T divide_as_floats(T x, T y) {
  using Float = std::conditional_t<sizeof(T) <= 2, float, double>;
  using Whole = std::conditional_t<sizeof(T) <= 4, std::int32_t, std::int64_t>;
  const Float ratio = (static_cast<Float>(x) + Float{0.5}) * (1 / static_cast<Float>(y));
  // The ratio is never whole, so truncating it rounds up exactly where it is negative.
  const T quotient =
      formula::subtract(static_cast<T>(static_cast<Whole>(ratio)), T{formula::less(x, T{0})});
  return wants_remainder ? formula::subtract(x, formula::multiply(quotient, y)) : quotient;
}

template <class T>
HWY_INLINE bool fits_a_double(const T* x) {
  std::uint64_t bits = 0;
  for (int j = 0; sizeof(T) == 8 && j < stretch; ++j) {
    bits |= static_cast<std::uint64_t>(x[j]) + (std::uint64_t{1} << 49U);
  }
  return bits < std::uint64_t{1} << 50U;
}

/// A uniform divisor needs only one division.
template <class T, bool wants_remainder>
HWY_FLATTEN void divide(void* result, const Operand* operands, std::int64_t count) {
  const Stretched<T> dividends(operands[0]);
  const Stretched<T> divisors(operands[1]);
  for (std::int64_t i = 0; i < count; i += stretch) {
    const T* x = dividends.at(i);
    const T* y = divisors.at(i);
    T* out = static_cast<T*>(result) + i;
    if (operands[1].mask == Operand::uniform && *y > 0 && fits_a_double(x)) {
      const T divisor = *y;
      TENON_VECTOR_LOOP
      for (int j = 0; j < stretch; ++j) {
        out[j] = divide_as_floats<T, wants_remainder>(x[j], divisor);
      }
    } else {
      for (int j = 0; j < stretch; ++j) {
        out[j] =
            wants_remainder ? formula::remainder(x[j], y[j]) : formula::floor_divide(x[j], y[j]);
      }
    }
  }
}

/// By squaring, with no branch for an element. T is unsigned, as no exponent is negative.
template <class T>
HWY_FLATTEN void integer_power(void* result, const Operand* operands, std::int64_t count) {
  const Stretched<T> bases(operands[0]);
  const Stretched<T> exponents(operands[1]);
  alignas(64) std::array<T, stretch> squares;
  alignas(64) std::array<T, stretch> bits;
  for (std::int64_t i = 0; i < count; i += stretch) {
    std::memcpy(squares.data(), bases.at(i), sizeof squares);
    std::memcpy(bits.data(), exponents.at(i), sizeof bits);
    T* out = static_cast<T*>(result) + i;
    std::fill_n(out, stretch, 1);
    for (T left = 1; left != 0;) {
      left = 0;
      for (int j = 0; j < stretch; ++j) {
        out[j] = formula::multiply(out[j], bits[j] % 2 != 0 ? squares[j] : T{1});
        squares[j] = formula::multiply(squares[j], squares[j]);
        bits[j] /= 2;
        left |= bits[j];
      }
    }
  }
}

template <class T>
void add_bitwise(Kernels& kernels) {
  add_by_stretches<T>(kernels, TENON_OP_BITWISE_AND, formula::bitwise_and);
  add_by_stretches<T>(kernels, TENON_OP_BITWISE_OR, formula::bitwise_or);
  add_by_stretches<T>(kernels, TENON_OP_BITWISE_XOR, formula::bitwise_xor);
  add_by_stretches<T>(kernels, TENON_OP_BITWISE_INVERT, formula::bitwise_invert);
  kernels.operation(TENON_OP_POW, dtype_of<T>).by_stretches = integer_power<T>;
}

template <class T>
void add_division(Kernels& kernels) {
  kernels.operation(TENON_OP_FLOOR_DIVIDE, dtype_of<T>).by_stretches = divide<T, false>;
  kernels.operation(TENON_OP_REMAINDER, dtype_of<T>).by_stretches = divide<T, true>;
}

template <class T>
void add_narrow(Kernels& kernels) {
  add_by_stretches<T>(kernels, TENON_OP_MAXIMUM, formula::maximum);
  add_by_stretches<T>(kernels, TENON_OP_MINIMUM, formula::minimum);
  add_by_stretches<T>(kernels, TENON_OP_ABS, formula::abs);
  add_by_stretches<T>(kernels, TENON_OP_LESS, formula::less);
  add_by_stretches<T>(kernels, TENON_OP_LESS_EQUAL, formula::less_equal);
  kernels.operation(TENON_OP_BITWISE_RIGHT_SHIFT, dtype_of<T>).by_stretches = shift<T, false>;
  add_division<T>(kernels);
  if constexpr (std::is_unsigned_v<T>) {
    add_by_stretches<T>(kernels, TENON_OP_ADD, formula::add);
    add_by_stretches<T>(kernels, TENON_OP_SUBTRACT, formula::subtract);
    add_by_stretches<T>(kernels, TENON_OP_MULTIPLY, formula::multiply);
    add_by_stretches<T>(kernels, TENON_OP_NEGATIVE, formula::negative);
    add_by_stretches<T>(kernels, TENON_OP_EQUAL, formula::equal);
    add_by_stretches<T>(kernels, TENON_OP_NOT_EQUAL, formula::not_equal);
    kernels.operation(TENON_OP_BITWISE_LEFT_SHIFT, dtype_of<T>).by_stretches = shift<T, true>;
  }
}

/// These ops give the same bits whether or not their operands have a sign.
void share_with_signed(Kernels& kernels, DType without_sign, DType with_sign) {
  for (const tenon_op op :
       {TENON_OP_ADD, TENON_OP_SUBTRACT, TENON_OP_MULTIPLY, TENON_OP_NEGATIVE, TENON_OP_POW,
        TENON_OP_EQUAL, TENON_OP_NOT_EQUAL, TENON_OP_BITWISE_AND, TENON_OP_BITWISE_OR,
        TENON_OP_BITWISE_XOR, TENON_OP_BITWISE_INVERT, TENON_OP_BITWISE_LEFT_SHIFT}) {
    if (const Kernel kernel = kernels.operation(op, without_sign).by_stretches) {
      kernels.operation(op, with_sign).by_stretches = kernel;
    }
  }
}

void add_integers(Kernels& kernels) {
  add_narrow<std::int8_t>(kernels);
  add_narrow<std::uint8_t>(kernels);
  add_narrow<std::int16_t>(kernels);
  add_narrow<std::uint16_t>(kernels);
  add_bitwise<std::uint8_t>(kernels);
  add_bitwise<std::uint16_t>(kernels);
  add_bitwise<std::uint32_t>(kernels);
  add_bitwise<std::uint64_t>(kernels);
  add_division<std::int32_t>(kernels);
  add_division<std::int64_t>(kernels);
  share_with_signed(kernels, uint8, int8);
  share_with_signed(kernels, uint16, int16);
  share_with_signed(kernels, uint32, int32);
  share_with_signed(kernels, uint64, int64);
  for (const tenon_op op : {TENON_OP_BITWISE_AND, TENON_OP_BITWISE_OR, TENON_OP_BITWISE_XOR,
                            TENON_OP_EQUAL, TENON_OP_NOT_EQUAL}) {
    kernels.operation(op, boolean) = kernels.operation(op, uint8);
  }
  add_by_stretches<bool>(kernels, TENON_OP_BITWISE_INVERT, [](std::uint8_t x) { return x == 0; });
}

#endif

}  // namespace tenon::cpu::map::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::cpu::map {

HWY_EXPORT(add_integers);

void add_vector_integers(Kernels& kernels, const Isa& isa) {
  TENON_FOR_ISA(add_integers, isa)(kernels);
}

}  // namespace tenon::cpu::map
#endif
