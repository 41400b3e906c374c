// The exact operations on real numbers. Classes are told by bits, which no compiler can assume away.

// The word with the sign and the exponent; and the other, which a float32 lacks.
uint real_high(Real x) {
#if IS_DOUBLE
  return unpackDouble2x32(x).y;
#else
  return floatBitsToUint(x);
#endif
}

uint real_low(Real x) {
#if IS_DOUBLE
  return unpackDouble2x32(x).x;
#else
  return 0u;
#endif
}

Real real_from_bits(uint high, uint low) {
#if IS_DOUBLE
  return packDouble2x32(uvec2(low, high));
#else
  return uintBitsToFloat(high);
#endif
}

// The high word of infinity.
uint real_exponent_mask() { return IS_DOUBLE == 1 ? 0x7FF00000u : 0x7F800000u; }

// As the words lie in memory.
Real real_from_words(uvec4 words) {
  return real_from_bits(IS_DOUBLE == 1 ? words.y : words.x, words.x);
}

uvec4 real_to_words(Real x) {
  return uvec4(IS_DOUBLE == 1 ? real_low(x) : real_high(x), real_high(x), 0, 0);
}

Real real_from_uint(uint x) { return Real(x); }
Real real_from_real(Real x) { return x; }
Real real_real_part(Real x) { return x; }
Real real_conj(Real x) { return x; }
Complex real_make_complex(Real x, Real y) { return Complex(x, y); }

// The high word of the magnitude, with its last bit set if the low word has any.
uint real_size_bits(Real x) { return (real_high(x) & 0x7FFFFFFFu) | uint(real_low(x) != 0); }

bool real_isnan(Real x) { return real_size_bits(x) > real_exponent_mask(); }
bool real_isinf(Real x) { return real_size_bits(x) == real_exponent_mask(); }
bool real_isfinite(Real x) { return real_size_bits(x) < real_exponent_mask(); }
bool real_is_nonzero(Real x) { return real_size_bits(x) != 0; }
bool real_signbit(Real x) { return real_high(x) >= 0x80000000u; }

Real real_copysign(Real x, Real y) {
  return real_from_bits((real_high(x) & 0x7FFFFFFFu) | (real_high(y) & 0x80000000u), real_low(x));
}

Real real_abs(Real x) { return real_from_bits(real_high(x) & 0x7FFFFFFFu, real_low(x)); }
Real real_negative(Real x) { return real_from_bits(real_high(x) ^ 0x80000000u, real_low(x)); }
Real real_add(Real x, Real y) { return x + y; }
Real real_subtract(Real x, Real y) { return x - y; }
Real real_multiply(Real x, Real y) { return x * y; }
// It rounds once or twice, as the device likes.
Real real_multiply_add(Real x, Real y, Real z) { return fma(x, y, z); }
Real real_divide_by_real(Real x, Real y) { return real_divide(x, y); }
Real real_pivot_size(Real x) { return abs(x); }

bool real_equal(Real x, Real y) { return x == y; }
bool real_not_equal(Real x, Real y) { return !real_equal(x, y); }
bool real_less(Real x, Real y) { return x < y; }
bool real_less_equal(Real x, Real y) { return x <= y; }
Real real_maximum(Real x, Real y) { return real_isnan(x) || y <= x ? x : y; }
Real real_minimum(Real x, Real y) { return real_isnan(x) || x <= y ? x : y; }

// What was lost when x + y was rounded to `sum`.
Real real_rounding_of_sum(Real x, Real y, Real sum) {
  Real y_kept = sum - x;
  return (x - (sum - y_kept)) + (y - y_kept);
}

// The roundings of a sum that met an infinity are NaN.
Real real_compensate(Real sum, Real roundings) {
  return real_isfinite(roundings) ? sum + roundings : sum;
}

// -0 is 0, and every NaN is the greatest.
uvec4 real_sort_key(Real x) {
  if (real_isnan(x)) {
    return uvec4(0xFFFFFFFFu, 0, 0, 0);
  }
  if (real_signbit(x) && real_is_nonzero(x)) {
    return uvec4(~real_high(x), ~real_low(x), 0, 0);
  }
  return uvec4(real_high(x) | 0x80000000u, real_low(x), 0, 0);
}

// These truncate and saturate, and give 0 for NaN.
int real_to_int32(Real x) {
  if (real_isnan(x)) {
    return 0;
  }
  return abs(x) < 2147483648.0 ? int(x) : int(0x7FFFFFFFu + uint(x < 0.0));
}

uint real_to_uint32(Real x) {
  if (real_isnan(x) || x < 1.0) {
    return 0u;
  }
  return x < 4294967296.0 ? uint(x) : 0xFFFFFFFFu;
}

int64_t real_to_int64(Real x) {
  if (real_isnan(x)) {
    return int64_t(0);
  }
  uint64_t limit = (~uint64_t(0) >> 1) + uint64_t(x < 0.0);
  return abs(x) < 9223372036854775808.0 ? int64_t(x) : int64_t(limit);
}

uint64_t real_to_uint64(Real x) {
  if (real_isnan(x) || x < 1.0) {
    return uint64_t(0);
  }
  return x < 18446744073709551616.0 ? uint64_t(x) : ~uint64_t(0);
}
