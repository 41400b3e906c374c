// Takes real numbers apart and scales them. Denormals are read by their bits, in case they flush.

const int real_digits = IS_DOUBLE == 1 ? 53 : 24;
const int real_bias = IS_DOUBLE == 1 ? 1023 : 127;
// Where the exponent starts in the high word.
const int real_exponent_place = IS_DOUBLE == 1 ? 20 : 23;
const Real real_epsilon = IS_DOUBLE == 1 ? 2.220446049250313e-16 : 1.1920928955078125e-7;

Real real_infinity() { return real_from_bits(real_exponent_mask(), 0u); }
Real real_nan() { return real_from_bits(0x7FFFFFFFu, 0u); }

// Neither zero, infinite nor NaN.
bool real_is_regular(Real x) { return real_size_bits(x) - 1u < real_exponent_mask() - 1u; }

// Negated if y's sign bit is set.
Real real_times_sign(Real x, Real y) {
  return real_from_bits(real_high(x) ^ (real_high(y) & 0x80000000u), real_low(x));
}

// The power must be a normal number.
Real real_power_of_two(int n) {
  return real_from_bits(uint(n + real_bias) << real_exponent_place, 0u);
}

// x 2^n. It rounds once if x is near 1, and n may then be anything.
Real real_scale(Real x, int n) {
  n = min(max(n, 2 - 2 * real_bias), 2 * real_bias);
  return x * real_power_of_two(n >> 1) * real_power_of_two(n - (n >> 1));
}

int real_stored_exponent(Real x) {
  return int((real_high(x) & 0x7FFFFFFFu) >> real_exponent_place) - real_bias;
}

Real real_stored_significand(Real x) {
  uint fraction = real_high(x) & ((1u << real_exponent_place) - 1u);
  return real_from_bits(fraction | (uint(real_bias) << real_exponent_place), real_low(x));
}

// A regular x has the magnitude significand * 2^exponent, with the significand in [1, 2).
Real real_significand(Real x) {
  Real stored = real_stored_significand(x);
  return real_stored_exponent(x) == -real_bias ? real_stored_significand(stored - 1.0) : stored;
}

int real_exponent(Real x) {
  int stored = real_stored_exponent(x);
  int of_fraction = real_stored_exponent(real_stored_significand(x) - 1.0);
  return stored == -real_bias ? of_fraction + 1 - real_bias : stored;
}

// The exponent of the larger part, but so limited that 2^n and 2^-n are normal.
int complex_exponent(Complex z) {
  int larger = max(real_stored_exponent(z.x), real_stored_exponent(z.y));
  return min(max(larger, 1 - real_bias), real_bias - 1);
}

Complex complex_times_real(Complex z, Real x) { return Complex(z.x * x, z.y * x); }
Complex complex_scale(Complex z, int n) { return Complex(real_scale(z.x, n), real_scale(z.y, n)); }

// z / 2^complex_exponent(z), whose larger part is in [epsilon, 4).
Complex complex_significand(Complex z) {
  return complex_times_real(z, real_power_of_two(-complex_exponent(z)));
}

Real real_nextafter(Real x, Real y) {
  if (real_isnan(x) || real_isnan(y) || x == y) {
    return real_isnan(x) ? x : y;
  }
  if (!real_is_nonzero(x)) {
    return real_copysign(real_from_words(uvec4(1, 0, 0, 0)), y);
  }
  // Magnitudes are ordered as their bits are.
  bool grows = (x < y) != real_signbit(x);
  uvec4 words = real_to_words(x);
  uint low = grows ? words.x + 1u : words.x - 1u;
  uint high = grows ? words.y + uint(low == 0u) : words.y - uint(words.x == 0u);
  return real_from_words(uvec4(low, high, 0, 0));
}
