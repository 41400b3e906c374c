// Integers of 32 and 64 bits. They wrap, which a signed type may not in C++.

Int int_from_uint(uint x) { return Int(x); }

Int int_from_words(uvec4 words) {
#if IS_LONG
  return Int((uint64_t(words.y) << 32) | uint64_t(words.x));
#else
  return Int(words.x);
#endif
}

uvec4 int_to_words(Int x) {
#if IS_LONG
  return uvec4(uint(x), uint(x >> 32), 0, 0);
#else
  return uvec4(uint(x), 0, 0, 0);
#endif
}

uvec4 int_sort_key(Int x) {
  uvec4 words = int_to_words(x);
#if IS_LONG
  words = uvec4(words.y, words.x, 0, 0);
#endif
#if IS_SIGNED
  words.x ^= 0x80000000u;
#endif
  return words;
}

Int int_add(Int x, Int y) { return Int(Unsigned(x) + Unsigned(y)); }
Int int_subtract(Int x, Int y) { return Int(Unsigned(x) - Unsigned(y)); }
Int int_multiply(Int x, Int y) { return Int(Unsigned(x) * Unsigned(y)); }
Int int_multiply_add(Int x, Int y, Int z) { return int_add(int_multiply(x, y), z); }
Int int_negative(Int x) { return int_subtract(Int(0), x); }
Int int_conj(Int x) { return x; }

bool int_isnan(Int x) { return false; }
bool int_is_nonzero(Int x) { return x != Int(0); }
bool int_equal(Int x, Int y) { return x == y; }
bool int_not_equal(Int x, Int y) { return x != y; }
bool int_less(Int x, Int y) { return x < y; }
bool int_less_equal(Int x, Int y) { return x <= y; }
Int int_maximum(Int x, Int y) { return x < y ? y : x; }
Int int_minimum(Int x, Int y) { return y < x ? y : x; }

bool int_is_negative(Int x) {
#if IS_SIGNED
  return x < Int(0);
#else
  return false;
#endif
}

Int int_abs(Int x) { return int_is_negative(x) ? int_negative(x) : x; }
Int int_sign(Int x) { return int_is_negative(x) ? int_negative(Int(1)) : Int(x != Int(0)); }

// Only magnitudes are divided: GLSL leaves negative operands undefined.
Int int_floor_divide(Int x, Int y) {
  if (y == Int(0)) {
    return Int(0);
  }
  Unsigned quotient = Unsigned(int_abs(x)) / Unsigned(int_abs(y));
  if (int_is_negative(x) == int_is_negative(y)) {
    return Int(quotient);
  }
  bool is_exact = quotient * Unsigned(int_abs(y)) == Unsigned(int_abs(x));
  return int_negative(Int(quotient + Unsigned(!is_exact)));
}

Int int_remainder(Int x, Int y) {
  return y == Int(0) ? y : int_subtract(x, int_multiply(int_floor_divide(x, y), y));
}

Int int_pow(Int x, Int y) {
  Int power = Int(1);
  for (Unsigned rest = Unsigned(y); rest != Unsigned(0); rest >>= 1) {
    if ((uint(rest) & 1u) != 0) {
      power = int_multiply(power, x);
    }
    x = int_multiply(x, x);
  }
  return power;
}

Int int_bitwise_and(Int x, Int y) { return x & y; }
Int int_bitwise_or(Int x, Int y) { return x | y; }
Int int_bitwise_xor(Int x, Int y) { return x ^ y; }
Int int_bitwise_invert(Int x) { return ~x; }

Int int_bitwise_left_shift(Int x, Int y) {
  return Unsigned(y) < Unsigned(32 * WORDS) ? Int(Unsigned(x) << uint(y)) : Int(0);
}

Int int_bitwise_right_shift(Int x, Int y) {
  return Unsigned(y) < Unsigned(32 * WORDS) ? x >> uint(y) : (x >> (32 * WORDS - 1)) >> 1;
}
